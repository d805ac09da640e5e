/*
 * store.c - The tree's files: the pool's hooks, checkpoints, and recovery.
 *
 * The log has no page images, so redo needs every page whole. The pool sees to that: because it
 * has flush_log(), it writes each page twice, and lfb_file_open() repairs those that were torn.
 */
#include "store.h"

#include <errno.h>
#include <stdio.h>

#include "checksum.h"
#include "node.h"

/* A checkpoint begins when one part of the log is left, and frees another. */
enum { LOG_PARTS = 8 };

/* ---- The hooks, which run on any thread -------------------------------- */

/* A miss may call this under its thread's latches. The log's locks never wait for one. */
static int flush_log(void *arg, uint64_t lsn)
{
	struct btree *tree = arg;
	int error = log_flush(&tree->log, lsn);

	/* A flush often goes further than it was asked to. Saying so spares calls of this hook. */
	lfb_log_durable(tree->pool, log_state(&tree->log).durable - 1);
	return error;
}

/* Of all but the first word, which is where it is kept. */
static uint64_t page_checksum(const struct btree *tree, const void *page)
{
	return checksum((const uint64_t *)page + 1, tree->page_size - sizeof(uint64_t));
}

static int stamp_page(void *arg, const lfb_file *file, uint64_t page_no, void *copy)
{
	struct node_head *head = copy;

	(void)file, (void)page_no;
	head->checksum = page_checksum(arg, copy);
	return 0;
}

/* A page that was never written is zeros, and passes. */
static int verify_page(void *arg, const lfb_file *file, uint64_t page_no, const void *data)
{
	const struct node_head *head = data;
	bool misplaced = head->lsn && head->page_no != page_no;

	(void)file;
	return misplaced || head->checksum != page_checksum(arg, data) ? -EBADMSG : 0;
}

/* ---- Commits and checkpoints ------------------------------------------- */

int btree_commit(struct btree_worker *self)
{
	return flush_log(self->tree, self->last_lsn);
}

/* Makes the changes below @lsn durable in their pages, or all if it is 0, and cuts the log. */
static int checkpoint(struct btree_worker *self, uint64_t lsn)
{
	struct btree *tree = self->tree;
	int error =
		lfb_checkpoint_with(self->worker, &(lfb_checkpoint_options){ .below_lsn = lsn });

	if (error)
		return error;
	tree->checkpoints++;

	/* In this order. The pool knows of every record below this end, maybe of no later one. */
	uint64_t end = log_state(&tree->log).end;
	uint64_t at_risk = lfb_recovery_lsn(tree->pool);

	return log_cut(&tree->log, at_risk && at_risk < end ? at_risk : end);
}

static uint64_t room_in(struct log *log)
{
	struct log_state now = log_state(log);

	return now.start + log->capacity - now.end;
}

/*
 * Only the pages that hold back the oldest part of the log are written. The others stay dirty, and
 * gather more changes for their one write.
 */
int store_make_room(struct btree_worker *self)
{
	struct btree *tree = self->tree;
	uint64_t part = tree->log.capacity / LOG_PARTS, room = room_in(&tree->log);
	int error = 0;

	if (room > part)
		return 0;
	/* One thread does the work. The others go on, for as long as the last part lasts. */
	if (room < store_largest_group(tree))
		pthread_mutex_lock(&tree->checkpoint_lock);
	else if (pthread_mutex_trylock(&tree->checkpoint_lock) != 0)
		return 0;
	if (room_in(&tree->log) <= part) {
		uint64_t lsn = log_state(&tree->log).start + part;

		error = checkpoint(self, tree->full_checkpoints ? 0 : lsn);
	}
	pthread_mutex_unlock(&tree->checkpoint_lock);
	return error;
}

/* ---- Recovery ---------------------------------------------------------- */

static int extend_to(struct btree *tree, uint64_t page_no)
{
	uint64_t pages = lfb_file_pages(tree->file), first;

	return page_no < pages
		       ? 0
		       : lfb_file_extend(tree->own.worker, tree->file, page_no + 1 - pages, &first);
}

static int redo(struct btree *tree, uint64_t lsn)
{
	const struct log_record *record = log_at(&tree->log, lsn);
	lfb_worker *worker = tree->own.worker;
	lfb_page page;
	int error = extend_to(tree, record->page_no); /* A crash may take back a new page. */

	if (!error)
		error = lfb_pin(worker, tree->file, record->page_no, LFB_EXCLUSIVE, &page);
	if (error)
		return error;
	struct node *node = page.data;

	if (node->head.lsn < lsn)
		node_apply(node, record, lsn);
	/* Even if it had the change. After a failed sync, only the kernel's cache may have. */
	lfb_mark_dirty(worker, &page, lsn);
	return lfb_unpin(worker, &page);
}

/* Until the log restarts, a crash only makes the next open do all this again. */
static int recover(struct btree *tree, const struct btree_options *options)
{
	/* A log and its data belong together: refuse either one without the other. */
	unsigned flags =
		(tree->log.is_new ? LFB_CREATE_NEW : 0) | (options->direct ? LFB_DIRECT : 0);
	struct log_state found = log_state(&tree->log);
	int error = lfb_file_open(tree->own.worker, options->data_path, flags, &tree->file);

	for (uint64_t lsn = found.start; !error && lsn < found.end; lsn++)
		error = redo(tree, lsn);
	if (!error)
		error = lfb_checkpoint(tree->own.worker);
	if (!error)
		error = log_restart(&tree->log);
	return error ? error : extend_to(tree, ROOT_PAGE);
}

/* ---- Opening and closing ----------------------------------------------- */

int btree_worker_open(struct btree *tree, struct btree_worker *self)
{
	*self = (struct btree_worker){ .tree = tree };
	return lfb_worker_open(tree->pool, &self->worker);
}

void btree_worker_close(struct btree_worker *self)
{
	lfb_worker_close(self->worker);
}

const char *btree_error(struct btree_worker *self)
{
	return log_state(&self->tree->log).error ? "the log cannot be written"
						 : lfb_last_error(self->worker);
}

/* Writes nothing. Whatever is lost with the dirty pages, the next open redoes. */
static void release(struct btree *tree)
{
	if (tree->file)
		lfb_file_abandon(tree->own.worker, tree->file);
	lfb_pool_close(tree->pool);
	log_close(&tree->log);
}

static int explain(const struct btree_options *options, int error, const char *path,
		   const char *why)
{
	if (options->pool.error)
		snprintf(options->pool.error, options->pool.error_size, "cannot open %s: %s", path,
			 why);
	return error;
}

static int open_log(struct btree *tree, const struct btree_options *options)
{
	const char *path = options->log_path;

	if (!tree->page_size || options->log_bytes < BTREE_LEAST_LOG_PAGES * tree->page_size)
		return explain(options, -EINVAL, path, "give a page size, and 32 pages of log");
	int error = log_open(&tree->log, path, options->log_bytes, &options->pool);

	if (error == -EMEDIUMTYPE)
		return explain(options, error, path, "it is no log, or one of other sizes");
	return error ? explain(options, error, path, strerror(-error)) : 0;
}

int btree_open(struct btree *tree, const struct btree_options *options)
{
	lfb_pool_options pool = options->pool;

	*tree = (struct btree){
		.page_size = pool.page_size,
		.node_capacity = node_capacity(pool.page_size),
		.full_checkpoints = options->full_checkpoints,
		.checkpoint_lock = PTHREAD_MUTEX_INITIALIZER,
	};
	pool.flush_log = flush_log;
	pool.stamp_page = stamp_page;
	pool.verify_page = verify_page;
	pool.hook_arg = tree;
	int error = lfb_pool_open(&pool, &tree->pool);

	if (error)
		return error;
	if (btree_worker_open(tree, &tree->own) != 0)
		error = explain(options, -ENOMEM, "a worker", "out of memory");
	else
		error = open_log(tree, options);
	if (error) {
		lfb_pool_close(tree->pool);
		return error;
	}
	error = recover(tree, options);
	if (error) {
		explain(options, error, "the tree", btree_error(&tree->own));
		release(tree);
	}
	return error;
}

int btree_close(struct btree *tree)
{
	int error = checkpoint(&tree->own, 0);

	if (!error)
		error = lfb_file_close(tree->own.worker, tree->file);
	if (!error)
		tree->file = NULL;
	release(tree);
	return error;
}
