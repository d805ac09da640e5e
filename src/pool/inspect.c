/* inspect.c - Looking at a running pool without disturbing it. */
#include "pool/error.h"
#include "pool/worker.h"
#include "sys/rcu.h"

static void add_partition(lfb_pool *pool, unsigned partition, lfb_stats *stats)
{
	lfb_roster_sum(&pool->roster, partition, stats);
	stats->frames += pool->partitions[partition].frame_count;
	if (pool->source->describe)
		pool->source->describe(pool, partition, stats);
}

void lfb_pool_stats(lfb_pool *pool, lfb_stats *out)
{
	*out = (lfb_stats){ 0 };
	for (unsigned i = 0; i < pool->partition_count && !lfb_pool_inherited(pool); i++)
		add_partition(pool, i, out);
}

unsigned lfb_partition_count(const lfb_pool *pool)
{
	return pool->partition_count;
}

int lfb_partition_stats(lfb_pool *pool, unsigned partition, lfb_stats *out)
{
	if (lfb_pool_inherited(pool))
		return -ECHILD;
	if (partition >= pool->partition_count)
		return -ERANGE;
	*out = (lfb_stats){ 0 };
	add_partition(pool, partition, out);
	return 0;
}

/* The caller is in an RCU section, which keeps the file's memory. */
static bool describe_page(lfb_pool *pool, const struct lfb_frame *frame, lfb_resident_page *out)
{
	uint64_t state = load_acquire(&frame->state);
	struct lfb_tag tag = lfb_frame_tag(frame);

	if (!state_resident(state) || !state_same_life(state, load_acquire(&frame->state)))
		return false;
	const struct lfb_inode *inode = lfb_registry_by_id(&pool->files, tag.file_id);
	if (!inode)
		return false;
	*out = (lfb_resident_page){
		.file = lfb_inode_file(inode),
		.page_no = tag.page_no,
		.usage = state_usage(state),
		.pins = state_pins(state),
		.dirty = state & STATE_DIRTY,
	};
	return true;
}

bool lfb_next_resident(lfb_pool *pool, size_t *cursor, lfb_resident_page *out)
{
	bool found = false;

	uint32_t side = lfb_rcu_enter(&pool->files.rcu);
	while (!found && *cursor < pool->frame_count)
		found = describe_page(pool, &pool->frames[(*cursor)++], out);
	lfb_rcu_leave(&pool->files.rcu, side);
	return found;
}

static int report_write_error(lfb_pool *pool, uint32_t frame_no, void *worker)
{
	const struct lfb_frame *frame = &pool->frames[frame_no];
	int error = -load_relaxed(&frame->write_errno);
	lfb_resident_page page;

	if (!error)
		return 0;
	uint32_t side = lfb_rcu_enter(&pool->files.rcu);
	if (describe_page(pool, frame, &page) && page.dirty)
		lfb_fail_page(worker, error, page.file->inode, page.page_no, "write it back", NULL);
	else
		error = 0;
	lfb_rcu_leave(&pool->files.rcu, side);
	return error;
}

int lfb_write_error(lfb_worker *worker)
{
	int error = lfb_check_call(worker, NULL);

	return error ? error : lfb_dirty_scan(worker->pool, 0, report_write_error, worker);
}
