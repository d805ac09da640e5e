/* registry.c - The open-file table. */
#include "file/registry.h"

#include <string.h>

#include "file/sync.h"
#include "pool/pool.h"
#include "sys/memory.h"
#include "sys/rcu.h"

/* Fixed, because a table that resizes itself starts a thread. */
#define BUCKETS 128
#define SLOT_BYTES (LFB_FILE_SLOTS * sizeof(struct lfb_inode *))

int lfb_registry_open(struct lfb_registry *registry)
{
	registry->slots = lfb_map(SLOT_BYTES);
	if (!registry->slots)
		return -ENOMEM;
	pthread_mutex_init(&registry->lock, NULL);
	CDS_INIT_LIST_HEAD(&registry->all);
	registry->by_identity =
		cds_lfht_new_flavor(BUCKETS, BUCKETS, BUCKETS, 0, &urcu_bp_flavor, NULL);
	return registry->by_identity ? 0 : -ENOMEM;
}

static struct lfb_inode *inode_of(struct cds_lfht_node *node)
{
	return (struct lfb_inode *)(void *)((char *)node - offsetof(struct lfb_inode, by_identity));
}

static unsigned long hash_identity(lfb_storage_id identity)
{
	return lfb_tag_hash((struct lfb_tag){ identity.device, identity.inode }) >> 32;
}

static int has_identity(struct cds_lfht_node *node, const void *key)
{
	const lfb_storage_id *ours = &inode_of(node)->identity, *wanted = key;

	return ours->device == wanted->device && ours->inode == wanted->inode;
}

struct lfb_inode *lfb_registry_find(struct lfb_registry *registry, lfb_storage_id identity)
{
	struct cds_lfht_iter at;

	lfb_rcu_enter();
	cds_lfht_lookup(registry->by_identity, hash_identity(identity), has_identity, &identity,
			&at);
	lfb_rcu_leave();
	return at.node ? inode_of(at.node) : NULL;
}

void lfb_registry_visit(struct lfb_registry *registry,
			void (*visit)(struct lfb_inode *inode, void *arg), void *arg)
{
	struct cds_lfht_iter at;

	lfb_rcu_enter();
	for (cds_lfht_first(registry->by_identity, &at); at.node;
	     cds_lfht_next(registry->by_identity, &at)) {
		struct lfb_inode *inode = inode_of(at.node);

		/* Pairs with lfb_registry_add(), where ThreadSanitizer can see it. */
		(void)load_acquire(&inode->references);
		visit(inode, arg);
	}
	lfb_rcu_leave();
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
	inode->direct = flags & LFB_DIRECT;
	store_relaxed(&inode->rereads_are_cheap,
		      !inode->direct && pool->options.storage == &lfb_posix_storage);
}

static void init_inode(struct lfb_inode *inode, uint64_t id, unsigned flags,
		       const lfb_storage_file *opened)
{
	inode->read_only = (lfb_file){ id, LFB_SHARED, inode };
	inode->read_write = (lfb_file){ id, LFB_EXCLUSIVE, inode };
	inode->identity = opened->id;
	atomic_init(&inode->handle, opened->handle);
	atomic_init(&inode->writable, !(flags & LFB_READ_ONLY));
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
	init_inode(inode, new_id(pool, slot), flags, opened);
	lfb_inode_set_mode(pool, inode, flags);
	inode->page_shift = log2_ceil(pool->page_size);
	memcpy(inode->path, path, path_size);

	/* Both releases publish the inode: to lfb_registry_visit() and lfb_registry_by_id(). */
	store_release(&inode->references, 1);
	store_release(&registry->slots[slot], inode);
	registry->lowest_free_slot = slot + 1;
	cds_list_add(&inode->link, &registry->all);
	lfb_rcu_enter();
	cds_lfht_add(registry->by_identity, hash_identity(inode->identity), &inode->by_identity);
	lfb_rcu_leave();
	*out = inode;
	return 0;
}

void lfb_registry_unname(struct lfb_registry *registry, struct lfb_inode *inode)
{
	lfb_sync_give_up(inode);
	lfb_rcu_enter();
	cds_lfht_del(registry->by_identity, &inode->by_identity);
	lfb_rcu_leave();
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

	cds_list_del(&inode->link);
	store_relaxed(&registry->slots[slot], NULL); /* The grace period orders it. */
	if (slot < registry->lowest_free_slot)
		registry->lowest_free_slot = slot;
}

void lfb_registry_delete(lfb_pool *pool, struct lfb_inode *inode)
{
	withdraw(pool, inode);
	lfb_rcu_synchronize();
	lfb_inode_release(inode);
}

/* A closing pool has no readers, so it needs no grace periods. */
void lfb_registry_close(lfb_pool *pool)
{
	struct lfb_registry *registry = &pool->files;

	if (!registry->slots)
		return;
	for (struct cds_list_head *link = registry->all.next; link != &registry->all;) {
		struct lfb_inode *inode = cds_list_entry(link, struct lfb_inode, link);

		link = link->next;
		withdraw(pool, inode);
		lfb_inode_release(inode);
	}
	if (registry->by_identity)
		cds_lfht_destroy(registry->by_identity, NULL);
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
