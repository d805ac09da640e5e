/* registry.c - The index of open files, and their ids. */
#include "file/registry.h"

#include <string.h>

#include "file/sync.h"
#include "storage/shared_file.h"
#include "sys/memory.h"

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
	pthread_mutex_init(&registry->checkpoint_lock, NULL);
	pthread_mutex_init(&registry->lock, NULL);
	pthread_mutex_init(&registry->index_lock, NULL);
	registry->of_frame = lfb_map(frame_count * sizeof(*registry->of_frame));
	return registry->of_frame ? 0 : -ENOMEM;
}

void lfb_registry_close(struct lfb_registry *registry)
{
	for (size_t i = 0; i < LFB_FILE_CHAINS; i++)
		while (registry->index[i].next)
			lfb_registry_delete(registry, cds_hlist_entry(registry->index[i].next,
								      struct lfb_inode, link));
	lfb_shared_files_tidy();
	lfb_unmap(registry->of_frame, registry->frame_count * sizeof(*registry->of_frame));
}

static struct cds_hlist_head *chain_of(struct lfb_registry *registry, lfb_storage_id identity)
{
	uint64_t hash = lfb_tag_hash((struct lfb_tag){ identity.device, identity.inode }) >> 32;

	return &registry->index[hash % LFB_FILE_CHAINS];
}

struct lfb_inode *lfb_registry_find(struct lfb_registry *registry, lfb_storage_id identity)
{
	struct lfb_inode *inode;

	cds_hlist_for_each_entry_2 (inode, chain_of(registry, identity), link)
		if (lfb_same_id(inode->identity, identity) && !inode->removed)
			break;
	return inode;
}

void lfb_registry_visit(struct lfb_registry *registry,
			void (*visit)(struct lfb_inode *inode, void *arg), void *arg)
{
	struct lfb_inode *inode;

	pthread_mutex_lock(&registry->index_lock);
	for (size_t i = 0; i < LFB_FILE_CHAINS; i++)
		cds_hlist_for_each_entry_2 (inode, &registry->index[i], link)
			visit(inode, arg);
	pthread_mutex_unlock(&registry->index_lock);
}

void lfb_inode_set_mode(struct lfb_inode *inode, unsigned flags)
{
	store_relaxed(&inode->direct, flags & LFB_DIRECT);
	store_relaxed(&inode->rereads_are_cheap,
		      !(flags & LFB_DIRECT) &&
			      inode->registry->options->storage == &lfb_posix_storage);
}

struct lfb_inode *lfb_registry_add(struct lfb_registry *registry, const char *path, unsigned flags,
				   const lfb_storage_file *opened)
{
	size_t path_size = strlen(path) + 1;
	struct lfb_inode *inode = lfb_alloc(sizeof(*inode) + path_size);
	uint64_t id = registry->pool_bits | ++registry->serial * registry->id_step %
						    (UINT64_C(1) << LFB_FILE_SERIAL_BITS);

	if (!inode)
		return NULL;
	inode->read_only = (lfb_file){ id, LFB_SHARED, .inode = inode };
	inode->read_write = (lfb_file){ id, LFB_EXCLUSIVE, .inode = inode };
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

	pthread_mutex_lock(&registry->index_lock);
	cds_hlist_add_head(&inode->link, chain_of(registry, inode->identity));
	pthread_mutex_unlock(&registry->index_lock);
	return inode;
}

void lfb_registry_delete(struct lfb_registry *registry, struct lfb_inode *inode)
{
	const lfb_pool_options *options = registry->options;

	lfb_sync_give_up(inode, true);
	pthread_mutex_lock(&registry->index_lock);
	cds_hlist_del(&inode->link);
	pthread_mutex_unlock(&registry->index_lock);
	options->storage->close(options->storage_arg, load_relaxed(&inode->handle));
	if (inode->has_outgrown_handle)
		options->storage->close(options->storage_arg, inode->outgrown_handle);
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

const char *lfb_file_path(const lfb_file *file)
{
	return file->inode->path;
}
