/* registry.c - The open-file table. */
#include "file/registry.h"

#include <string.h>

#include "file/sync.h"
#include "pool/pool.h"
#include "storage/shared_file.h"
#include "sys/memory.h"

#define SLOT_BYTES (LFB_FILE_SLOTS * sizeof(struct lfb_inode *))

int lfb_registry_open(struct lfb_registry *registry)
{
	registry->slots = lfb_map(SLOT_BYTES);
	if (!registry->slots)
		return -ENOMEM;
	pthread_mutex_init(&registry->lock, NULL);
	return 0;
}

/* The link that points to the file, or that ends its chain. */
static struct lfb_inode **link_to(struct lfb_registry *registry, lfb_storage_id identity)
{
	uint64_t hash = lfb_tag_hash((struct lfb_tag){ identity.device, identity.inode }) >> 32;
	struct lfb_inode **link = &registry->by_identity[hash % LFB_FILE_CHAINS];

	while (*link && !lfb_same_id((*link)->identity, identity))
		link = &(*link)->next_by_identity;
	return link;
}

struct lfb_inode *lfb_registry_find(struct lfb_registry *registry, lfb_storage_id identity)
{
	return *link_to(registry, identity);
}

void lfb_registry_visit(struct lfb_registry *registry,
			void (*visit)(struct lfb_inode *inode, void *arg), void *arg)
{
	uint32_t side = lfb_rcu_enter(&registry->rcu);

	/* Both acquires pair with lfb_registry_add(). */
	for (uint64_t slot = load_acquire(&registry->slots_used); slot > 0; slot--) {
		struct lfb_inode *inode = load_acquire(&registry->slots[slot - 1]);

		if (inode)
			visit(inode, arg);
	}
	lfb_rcu_leave(&registry->rcu, side);
}

/*
 * Steps of the golden ratio keep any number of files' hints far apart. The step is odd,
 * so no two serials give one id.
 */
static uint64_t new_id(lfb_pool *pool, uint64_t slot)
{
	uint64_t step =
		UINT64_C(0x9e3779b97f4a7c15) >> (64 - lfb_table_hint_bits(pool->frame_count)) | 1;
	uint64_t scattered = ++pool->files.serial * step;

	return slot << LFB_FILE_SERIAL_BITS | scattered % (UINT64_C(1) << LFB_FILE_SERIAL_BITS);
}

void lfb_inode_set_mode(const lfb_pool *pool, struct lfb_inode *inode, unsigned flags)
{
	store_relaxed(&inode->direct, flags & LFB_DIRECT);
	store_relaxed(&inode->rereads_are_cheap,
		      !(flags & LFB_DIRECT) && pool->options.storage == &lfb_posix_storage);
}

static void init_inode(const lfb_pool *pool, struct lfb_inode *inode, uint64_t id,
		       const lfb_storage_file *opened)
{
	inode->read_only = (lfb_file){ id, pool, LFB_SHARED, .inode = inode };
	inode->read_write = (lfb_file){ id, pool, LFB_EXCLUSIVE, .inode = inode };
	inode->identity = opened->id;
	atomic_init(&inode->handle, opened->handle);
	atomic_init(&inode->references, 1);
	atomic_init(&inode->size_bytes, opened->size_bytes);
	pthread_mutex_init(&inode->sync_lock, NULL);
	pthread_mutex_init(&inode->length_lock, NULL);
}

int lfb_registry_add(lfb_pool *pool, const char *path, unsigned flags,
		     const lfb_storage_file *opened, struct lfb_inode **out)
{
	struct lfb_registry *registry = &pool->files;
	uint64_t slot = registry->lowest_free_slot;
	size_t path_size = strlen(path) + 1;

	while (slot < LFB_FILE_SLOTS && load_relaxed(&registry->slots[slot]))
		slot++;
	if (slot == LFB_FILE_SLOTS)
		return -EMFILE;
	struct lfb_inode *inode = lfb_alloc(sizeof(*inode) + path_size);
	if (!inode)
		return -ENOMEM;
	init_inode(pool, inode, new_id(pool, slot), opened);
	lfb_inode_set_mode(pool, inode, flags);
	inode->page_shift = log2_ceil(pool->page_size);
	memcpy(inode->path, path, path_size);

	/* These releases publish it, to lfb_registry_by_id() and lfb_registry_visit(). */
	store_release(&registry->slots[slot], inode);
	if (slot == load_relaxed(&registry->slots_used))
		store_release(&registry->slots_used, slot + 1);
	registry->lowest_free_slot = slot + 1;
	*link_to(registry, inode->identity) = inode;
	*out = inode;
	return 0;
}

void lfb_registry_unname(struct lfb_registry *registry, struct lfb_inode *inode)
{
	lfb_sync_give_up(inode, true);
	*link_to(registry, inode->identity) = inode->next_by_identity;
}

/* Readers may still see the inode afterwards. */
static void withdraw(lfb_pool *pool, struct lfb_inode *inode)
{
	struct lfb_registry *registry = &pool->files;
	const lfb_pool_options *options = &pool->options;
	uint64_t slot = inode->read_only.id >> LFB_FILE_SERIAL_BITS;

	if (!inode->removed)
		lfb_registry_unname(registry, inode);
	options->storage->close(options->storage_arg, load_relaxed(&inode->handle));
	if (inode->has_outgrown_handle)
		options->storage->close(options->storage_arg, inode->outgrown_handle);

	store_relaxed(&registry->slots[slot], NULL); /* The grace period orders it. */
	if (slot < registry->lowest_free_slot)
		registry->lowest_free_slot = slot;
}

void lfb_registry_delete(lfb_pool *pool, struct lfb_inode *inode)
{
	withdraw(pool, inode);
	lfb_rcu_synchronize(&pool->files.rcu);
	lfb_inode_release(inode);
}

/* A closing pool has no readers, so it needs no grace periods. */
void lfb_registry_close(lfb_pool *pool)
{
	struct lfb_registry *registry = &pool->files;

	if (!registry->slots)
		return;
	for (uint64_t slot = 0; slot < load_relaxed(&registry->slots_used); slot++) {
		struct lfb_inode *inode = load_relaxed(&registry->slots[slot]);

		if (inode) {
			withdraw(pool, inode);
			lfb_inode_release(inode);
		}
	}
	lfb_shared_files_tidy();
	pthread_mutex_destroy(&registry->lock);
	lfb_unmap(registry->slots, SLOT_BYTES);
}

void lfb_inode_release(struct lfb_inode *inode)
{
	if (atomic_fetch_sub(&inode->references, 1) > 1)
		return;
	pthread_mutex_destroy(&inode->sync_lock);
	pthread_mutex_destroy(&inode->length_lock);
	lfb_free(inode);
}
