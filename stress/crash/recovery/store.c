/*
 * store.c - The recipe, step by step. The numbers are those of docs/recovery.md.
 */
#include "crash/recovery/store.h"

#include <errno.h>
#include <string.h>

#include "crash/recovery/judge.h"
#include "harness/flags.h"
#include "support/require.h"

#define FRAMES 24

static bool errs(const struct store *store, enum mistake mistake)
{
	return store->plan->mistake == mistake;
}

/* ---- Hooks ------------------------------------------------------------- */

static unsigned number_of(const lfb_file *file)
{
	return strcmp(lfb_file_path(file), kernel_paths[0]) != 0;
}

static int flush_log(void *arg, uint64_t lsn)
{
	struct store *store = arg;

	log_flush(store->log, lsn);
	return 0;
}

static int stamp_page(void *arg, const lfb_file *file, uint64_t page_no, void *copy)
{
	struct store *store = arg;
	unsigned file_no = number_of(file);

	store->notes[file_no][page_no] = page_version(copy, PAGE_BYTES, file_no, page_no); /* 15 */
	return 0;
}

static int verify_page(void *arg, const lfb_file *file, uint64_t page_no, const void *data)
{
	struct store *store = arg;
	unsigned file_no = number_of(file);
	uint64_t lsn = page_version(data, PAGE_BYTES, file_no, page_no);
	uint64_t note = store->notes[file_no][page_no];

	if (lsn == PAGE_DAMAGED)
		return -EBADMSG;
	return note >= store->log->start && lsn != note ? -ESTALE : 0; /* 15 */
}

void store_open(struct store *store, const struct plan *plan, struct log *log)
{
	lfb_pool_options options = plan->options;

	*store = (struct store){ .plan = plan, .log = log, .log_lock = PTHREAD_MUTEX_INITIALIZER };
	options.page_size = PAGE_BYTES;
	options.size_bytes = (FRAMES + plan->clients) * PAGE_BYTES;
	store->least_bytes = options.size_bytes;
	options.max_size_bytes = 2 * options.size_bytes;
	options.no_io_uring = true;
	options.no_double_write = !plan->writes_twice;
	options.skip_sync = errs(store, NO_SYNCS);
	options.flush_log = errs(store, NO_LOG_FLUSH) ? NULL : flush_log;
	options.stamp_page = plan->keeps_notes ? stamp_page : NULL;
	options.verify_page = verify_page;
	options.hook_arg = store;
	REQUIRE(flags_open_pool(&options, &store->pool) == 0);
}

/* ---- Changes ----------------------------------------------------------- */

static uint64_t lsn_of(const lfb_page *page, const struct record *record)
{
	return page_version(page->data, PAGE_BYTES, record->file_no, record->page_no);
}

static void apply(lfb_worker *worker, lfb_page *page, const struct record *record, uint64_t lsn)
{
	page_fill(page->data, PAGE_BYTES, record->file_no, record->page_no, lsn); /* 4 */
	lfb_mark_dirty(worker, page, lsn);
	lfb_unpin(worker, page);
}

int store_begin_change(struct store *store, struct change *change)
{
	struct record *record = &change->record;
	int error = lfb_pin_with(change->worker, store->files[record->file_no], record->page_no,
				 LFB_EXCLUSIVE, change->pin_flags, &change->page); /* 1 */

	if (error)
		return error;
	if (!errs(store, LATE_DIRTY_MARK))
		lfb_mark_dirty(change->worker, &change->page, 0); /* 2 */
	record->previous_lsn = lsn_of(&change->page, record);
	if (errs(store, EARLY_IMAGE_CHOICE))
		record->is_image = record->previous_lsn < store->redo_point;
	return 0;
}

void store_log_change(struct store *store, struct change *change)
{
	struct record *record = &change->record;

	pthread_mutex_lock(&store->log_lock); /* 3 */
	if (!errs(store, EARLY_IMAGE_CHOICE) && !errs(store, NO_IMAGES) &&
	    !store->plan->writes_twice)
		record->is_image = record->previous_lsn < store->redo_point;
	judge_logged(record, store->log->end);
	store->unmarked[change->client] = store->log->end;
	change->lsn = log_append(store->log, record);
	pthread_mutex_unlock(&store->log_lock);
}

void store_end_change(struct store *store, struct change *change)
{
	apply(change->worker, &change->page, &change->record, change->lsn);
	store->unmarked[change->client] = 0;
}

void store_commit(struct store *store)
{
	uint64_t lsn = store->log->end - 1;

	log_flush(store->log, lsn); /* 5 */
	if (!errs(store, NO_LOG_FLUSH))
		lfb_log_durable(store->pool, lsn);
}

/* ---- Checkpoints ------------------------------------------------------- */

uint64_t store_safe_end(struct store *store)
{
	uint64_t end = store->log->end;

	for (unsigned client = 0; client < store->plan->clients; client++) {
		uint64_t unmarked = store->unmarked[client];

		if (unmarked && unmarked < end)
			end = unmarked;
	}
	uint64_t at_risk = lfb_recovery_lsn(store->pool);

	return at_risk && at_risk < end ? at_risk : end;
}

uint64_t store_begin_checkpoint(struct store *store)
{
	pthread_mutex_lock(&store->log_lock); /* 6 */
	uint64_t redo_point = store->log->end;

	store->redo_point = redo_point;
	pthread_mutex_unlock(&store->log_lock);
	return redo_point;
}

int store_write_checkpoint(const struct store *store, lfb_worker *worker, uint64_t redo_point)
{
	lfb_checkpoint_options options = { .below_lsn =
						   store->plan->writes_twice ? redo_point : 0 };
	int error = lfb_checkpoint_with(worker, &options); /* 7 */

	if (!error)
		judge_promise(redo_point);
	return error;
}

void store_end_checkpoint(struct store *store, uint64_t redo_point)
{
	store_commit(store); /* 8 */
	log_cut(store->log, errs(store, CUT_AT_RECOVERY_LSN) ? store_safe_end(store) : redo_point);
}

/* ---- Recovery ---------------------------------------------------------- */

/* For whatever can leave a record without an image before it, and for one mistake of its own. */
static bool may_skip(const struct store *store, const struct record *record)
{
	return store->plan->writes_twice || errs(store, SKIP_BY_PAGE_LSN) ||
	       (!errs(store, NO_MISTAKE) && !record->is_image);
}

static bool page_has(lfb_worker *worker, lfb_file *file, const struct record *record, uint64_t lsn)
{
	lfb_page page;

	if (lfb_pin(worker, file, record->page_no, LFB_SHARED, &page))
		return false;
	bool has = lsn_of(&page, record) >= lsn;

	lfb_unpin(worker, &page);
	return has;
}

/* 11 */
static int redo(struct store *store, lfb_worker *worker, uint64_t lsn)
{
	const struct record *record = &store->log->records[lsn];
	lfb_file *file = store->files[record->file_no];
	uint64_t pages = lfb_file_pages(file);
	lfb_page page;

	if (record->page_no >= pages)
		REQUIRE(lfb_file_extend(worker, file, record->page_no + 1 - pages, &pages) == 0);
	if (may_skip(store, record) && page_has(worker, file, record, lsn))
		return 0;
	int error = lfb_pin_with(worker, file, record->page_no, LFB_EXCLUSIVE,
				 record->is_image ? LFB_PIN_OVERWRITE : 0, &page);

	if (error)
		return error;
	if (!record->is_image)
		judge_redone(record, lsn_of(&page, record));
	apply(worker, &page, record, lsn);
	return 0;
}

int store_recover(struct store *store, lfb_worker *worker)
{
	struct log *log = store->log;
	uint64_t lost_before = kernel_counts().lost_sectors;

	store_commit(store); /* 9 */
	for (unsigned i = 0; i < KERNEL_FILES; i++) {
		int error = lfb_file_open(worker, kernel_paths[i], LFB_CREATE,
					  &store->files[i]); /* 10 */

		if (error == -EIO && store->plan->writes_twice) /* The repair syncs. */
			return error;
		if (error)
			DIE("%s", lfb_last_error(worker));
	}
	for (uint64_t lsn = log->start; lsn < log->end; lsn++) {
		int error = redo(store, worker, lsn);

		if (error == -EBADMSG && kernel_counts().lost_sectors == lost_before)
			judge_unreadable(log->records[lsn].file_no, log->records[lsn].page_no);
		if (error)
			return error;
	}
	uint64_t redo_point = store_begin_checkpoint(store); /* 12 */
	int error = store_write_checkpoint(store, worker, redo_point);

	if (!error)
		store_end_checkpoint(store, redo_point);
	return error;
}

void store_abandon(struct store *store, lfb_worker *worker)
{
	for (unsigned i = 0; i < KERNEL_FILES; i++) {
		REQUIRE(!store->files[i] ||
			lfb_file_abandon(worker, store->files[i]) == 0); /* 14 */
		store->files[i] = NULL;
		for (uint64_t page_no = 0; page_no < FILE_PAGES; page_no++)
			store->notes[i][page_no] = 0;
	}
}
