/* registry.c - The index of open files, and their ids. */
#include "file/registry.h"

#include <string.h>

#include "file/spare_file.h"
#include "file/sync.h"
#include "storage/shared_file.h"
#include "sys/memory.h"
#include "sys/probe.h"

int lfb_registry_open(struct lfb_registry *registry, const lfb_pool_options *options,
		      uint32_t frame_count, unsigned hint_bits)
{
	static _Atomic uint64_t pools;

	registry->options = options;
	registry->frame_count = frame_count;
	/* So a hit needs no check of its own that the file is of this pool. */
	registry->pool_bits = add_relaxed(&pools, 1) << LFB_FILE_SERIAL_BITS;
	/* Steps of the golden ratio keep files' hints far apart. It is odd, so no id repeats. */
	registry->id_step = UINT64_C(0x9e3779b97f4a7c15) >> (64 - hint_bits) | 1;
	pthread_mutex_init(&registry->lock, NULL);
	pthread_mutex_init(&registry->reservations.lock, NULL);
	lfb_trails_open(&registry->trails, frame_count);
	registry->of_frame = lfb_map(frame_count * sizeof(*registry->of_frame));
	return registry->of_frame ? 0 : -ENOMEM;
}

void lfb_registry_close(struct lfb_registry *registry)
{
	struct lfb_place cursor = { registry->shelves, 0 };

	for (struct lfb_inode *inode; (inode = lfb_set_next(&cursor, FILES_OPEN));)
		lfb_registry_delete(registry, inode);
	lfb_spares_close(&registry->spares);
	lfb_trails_close(&registry->trails);
	lfb_shelves_free(registry->shelves);
	lfb_shared_files_tidy();
	lfb_unmap(registry->of_frame, registry->frame_count * sizeof(*registry->of_frame));
}

struct lfb_inode *lfb_registry_find(struct lfb_registry *registry, lfb_storage_id identity)
{
	struct lfb_inode *inode;

	pthread_mutex_lock(&registry->lock);
	cds_hlist_for_each_entry_2 (inode, lfb_index_chain(&registry->index, lfb_id_key(identity)),
				    link.node)
		if (lfb_same_id(inode->identity, identity) && !inode->removed)
			break;
	pthread_mutex_unlock(&registry->lock);
	return inode;
}

void lfb_registry_visit(struct lfb_registry *registry, enum lfb_file_set set,
			void (*visit)(struct lfb_inode *inode, void *arg), void *arg)
{
	pthread_mutex_lock(&registry->lock);
	struct lfb_place cursor = { registry->shelves, 0 };

	for (struct lfb_inode *inode; (inode = lfb_set_next(&cursor, set));)
		visit(inode, arg);
	pthread_mutex_unlock(&registry->lock);
}

struct lfb_inode *lfb_registry_next(struct lfb_registry *registry, enum lfb_file_set set,
				    struct lfb_place *cursor)
{
	pthread_mutex_lock(&registry->lock);
	if (!cursor->shelf)
		cursor->shelf = registry->shelves;
	struct lfb_inode *inode = lfb_inode_retain(lfb_set_next(cursor, set));

	pthread_mutex_unlock(&registry->lock);
	return inode;
}

unsigned lfb_registry_next_watched(struct lfb_registry *registry, struct lfb_inode **files,
				   unsigned most)
{
	unsigned count = 0;

	pthread_mutex_lock(&registry->lock);
	for (unsigned laps = 0; count < most && laps < 2;) {
		struct lfb_inode *inode = lfb_set_next(&registry->next_to_watch, FILES_WATCHED);

		if (count && inode == files[0])
			break;
		if (inode) {
			files[count++] = lfb_inode_retain(inode);
		} else {
			registry->next_to_watch.shelf = registry->shelves;
			laps++;
		}
	}
	pthread_mutex_unlock(&registry->lock);
	return count;
}

void lfb_inode_set_mode(struct lfb_inode *inode, unsigned flags)
{
	store_relaxed(&inode->direct, flags & LFB_DIRECT);
	store_relaxed(&inode->rereads_are_cheap,
		      !(flags & LFB_DIRECT) &&
			      inode->registry->options->storage == &lfb_posix_storage);
}

static bool enter(struct lfb_registry *registry, struct lfb_inode *inode, bool temporary)
{
	pthread_mutex_lock(&registry->lock);
	uint64_t id = registry->pool_bits | (temporary ? LFB_TEMPORARY_ID : 0) |
		      ++registry->serial * registry->id_step % LFB_TEMPORARY_ID;
	bool has_place = lfb_shelves_add(&registry->shelves, inode);

	inode->number = (uint32_t)registry->serial;
	inode->read_only = (lfb_file){ id, LFB_SHARED, .inode = inode };
	inode->read_write = (lfb_file){ id, LFB_EXCLUSIVE, .inode = inode };
	if (has_place)
		lfb_index_add(&registry->index, &inode->link, lfb_id_key(inode->identity));
	pthread_mutex_unlock(&registry->lock);
	return has_place;
}

struct lfb_inode *lfb_registry_add(struct lfb_registry *registry, const char *path, unsigned flags,
				   const lfb_storage_file *opened)
{
	size_t path_size = strlen(path) + 1;
	struct lfb_inode *inode = lfb_alloc(sizeof(*inode) + path_size);

	if (!inode)
		return NULL;
	inode->registry = registry;
	inode->identity = opened->id;
	inode->page_shift = log2_ceil(registry->options->page_size);
	atomic_init(&inode->handle, opened->handle);
	atomic_init(&inode->references, 1);
	atomic_init(&inode->size_bytes, opened->size_bytes);
	pthread_mutex_init(&inode->sync_lock, NULL);
	pthread_mutex_init(&inode->length_lock, NULL);
	lfb_inode_set_mode(inode, flags);
	memcpy(inode->path, path, path_size);
	lfb_trail_make_room(&inode->trail, &registry->trails, lfb_inode_pages(inode));
	if (enter(registry, inode, flags & LFB_TEMPORARY)) {
		LFB_PROBE(file_open, inode->read_only.id, (uintptr_t)inode->path);
		return inode;
	}
	lfb_trail_close(&inode->trail, &registry->trails);
	lfb_free(inode);
	return NULL;
}

void lfb_registry_delete(struct lfb_registry *registry, struct lfb_inode *inode)
{
	const lfb_pool_options *options = registry->options;

	lfb_sync_give_up(inode, true);
	lfb_spare_file_close(registry, inode); /* While the data file's lock still holds. */
	pthread_mutex_lock(&registry->lock);
	lfb_index_remove(&registry->index, &inode->link);
	lfb_shelves_remove(inode);
	pthread_mutex_unlock(&registry->lock);
	options->storage->close(options->storage_arg, load_relaxed(&inode->handle));
	if (inode->has_outgrown_handle)
		options->storage->close(options->storage_arg, inode->outgrown_handle);
	lfb_mended_free(lfb_inode_mended(inode));
	lfb_trail_close(&inode->trail, &registry->trails);
	lfb_inode_release(inode);
}

void lfb_inode_release(struct lfb_inode *inode)
{
	if (atomic_fetch_sub(&inode->references, 1) == 1)
		lfb_free(inode);
}

uint64_t lfb_file_pages(const lfb_file *file)
{
	return lfb_inode_pages(file->inode);
}

uint64_t lfb_file_id(const lfb_file *file)
{
	return file->id;
}

const char *lfb_file_path(const lfb_file *file)
{
	return file->inode->path;
}
