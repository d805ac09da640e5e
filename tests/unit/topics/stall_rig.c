/*
 * stall_rig.c - Three files with known contents, and all that a host might do with two of them.
 */
#include "stall_rig.h"

#include <stdio.h>

/* The first pages of a bystander, which a test may have left dirty. */
#define EARLY_PAGES 32
#define SPARE_PATH "spare.db"

struct table stuck, bystanders[2];
static uint64_t last_lsn;

/* ---- Tables ---- */

static void table_init(struct table *table, const char *path, uint64_t file_no, lfb_file *file)
{
	*table = (struct table){ path, file_no, file, .pages = TABLE_PAGES };
	for (uint64_t page_no = 0; page_no < TABLE_PAGES; page_no++)
		table->versions[page_no] = 1;
}

static void table_add(struct table *table, const char *path, uint64_t file_no)
{
	disk_add_file(rig.disk, path, rig.page_size, file_no, TABLE_PAGES);
	table_init(table, path, file_no, open_file(path, 0));
}

static void check(const struct table *table, uint64_t page_no, const void *data)
{
	assert_int_equal(page_version(data, rig.page_size, table->file_no, page_no),
			 table->versions[page_no]);
}

static void change(lfb_worker *worker, struct table *table, uint64_t page_no, lfb_page *page)
{
	page_fill(page->data, rig.page_size, table->file_no, page_no, ++table->versions[page_no]);
	assert_ok(lfb_mark_dirty(worker, page, table == &stuck ? ++last_lsn : 0));
}

static void read_with(lfb_worker *worker, struct table *table, uint64_t page_no, lfb_latch latch,
		      unsigned flags)
{
	lfb_page page;

	assert_ok(lfb_pin_with(worker, table->file, page_no, latch, flags, &page));
	check(table, page_no, page.data);
	assert_ok(lfb_unpin(worker, &page));
}

void table_read(lfb_worker *worker, struct table *table, uint64_t page_no)
{
	read_with(worker, table, page_no, LFB_SHARED, 0);
}

void table_write(lfb_worker *worker, struct table *table, uint64_t page_no, unsigned flags)
{
	lfb_page page;

	assert_ok(lfb_pin_with(worker, table->file, page_no, LFB_EXCLUSIVE, flags, &page));
	if (!(flags & LFB_PIN_OVERWRITE))
		check(table, page_no, page.data);
	change(worker, table, page_no, &page);
	assert_ok(lfb_unpin(worker, &page));
}

static void check_stored(const struct table *table)
{
	int fd = disk_fd(rig.disk, table->path);

	assert_int_equal(fd < 0 ? 0 : pagefile_bytes(fd), table->pages * rig.page_size);
	for (uint64_t page_no = 0; page_no < table->pages; page_no++)
		assert_int_equal(pagefile_version(fd, rig.page_size, table->file_no, page_no),
				 table->versions[page_no]);
}

void stall_rig_open(enum stall_call call, bool reclaimers)
{
	rig_open(.frames = STALL_FRAMES, .pages = TABLE_PAGES, .reclaimers = reclaimers,
		 .pool = { .page_size = 512,
			   .storage = stall_storage(&disk_storage),
			   .flush_log = call == STALL_FLUSH_LOG ? stall_flush_log : NULL,
			   .verify_page = call == STALL_VERIFY_PAGE ? stall_verify_page : NULL,
			   .stamp_page = call == STALL_STAMP_PAGE ? stall_stamp_page : NULL });
	table_init(&bystanders[0], DATA_PATH, DATA_FILE_NO, rig.file);
	table_add(&stuck, STUCK_PATH, DATA_FILE_NO + 1);
	table_add(&bystanders[1], "later.db", DATA_FILE_NO + 2);
}

void stall_rig_close(void)
{
	struct table *tables[] = { &stuck, &bystanders[0], &bystanders[1] };

	if (stuck.file) {
		assert_int_equal(lfb_file_pages(stuck.file), stuck.pages);
		for (uint64_t page_no = 0; page_no < stuck.pages; page_no++)
			table_read(rig.worker, &stuck, page_no);
	}
	assert_ok(lfb_checkpoint(rig.worker));
	assert_int_equal(lfb_recovery_lsn(rig.pool), 0);
	for (size_t i = 0; i < COUNT_OF(tables); i++)
		check_stored(tables[i]);
	rig_close();
}

/* ---- Jobs on the stuck file ---- */

int closing_stuck(struct job *job)
{
	int error = lfb_file_close(job->worker, stuck.file);

	if (!error)
		stuck.file = NULL;
	return error;
}

int truncating_stuck(struct job *job)
{
	int error = lfb_file_truncate(job->worker, stuck.file, job->page_no);

	if (!error)
		stuck.pages = job->page_no;
	return error;
}

int removing_stuck(struct job *job)
{
	int error = lfb_file_remove(job->worker, STUCK_PATH);

	if (!error)
		stuck.pages = 0;
	return error;
}

/* ---- What a bystander does ---- */

static void take_latches(lfb_worker *worker, struct table *table)
{
	for (uint64_t page_no = 0; page_no < EARLY_PAGES; page_no++) {
		lfb_page page;

		table_read(worker, table, page_no);
		table_write(worker, table, page_no, 0);
		assert_ok(lfb_pin(worker, table->file, page_no, LFB_UNLATCHED, &page));
		assert_ok(lfb_latch_for_cleanup(worker, &page));
		assert_ok(lfb_relatch(worker, &page, LFB_SHARED));
		assert_ok(lfb_relatch(worker, &page, LFB_EXCLUSIVE));
		change(worker, table, page_no, &page);
		assert_ok(lfb_try_relatch(worker, &page, LFB_SHARED));
		assert_ok(lfb_unpin(worker, &page));
	}
}

static void miss(lfb_worker *worker, struct table *table)
{
	for (uint64_t page_no = 0; page_no < TABLE_PAGES; page_no++)
		table_read(worker, table, page_no);
	for (uint64_t page_no = 0; page_no < TABLE_PAGES; page_no++)
		table_write(worker, table, page_no, page_no % 8 ? 0 : LFB_PIN_OVERWRITE);
}

static void use_rings(lfb_worker *worker, struct table *table)
{
	for (uint64_t page_no = 0; page_no < EARLY_PAGES * 2; page_no++)
		read_with(worker, table, page_no, LFB_SHARED, LFB_PIN_BULK_READ);
	for (uint64_t page_no = EARLY_PAGES * 2; page_no < EARLY_PAGES * 4; page_no++)
		table_write(worker, table, page_no, LFB_PIN_BULK_WRITE);
}

/* A reclaimer may evict the page at any time, which ends the view. */
static void view(lfb_worker *worker, struct table *table)
{
	for (uint64_t page_no = 0; page_no < TABLE_PAGES; page_no += 16) {
		char copy[512];
		lfb_view look;
		lfb_page page;

		assert_ok(lfb_view_begin(worker, table->file, page_no, &look));
		if (lfb_view_copy(&look, 0, copy, sizeof(copy)))
			check(table, page_no, copy);

		int error = lfb_view_pin(worker, &look, LFB_SHARED, &page);

		assert_error(error, error && !lfb_view_valid(&look) ? -ESTALE : 0);
		if (!error)
			assert_ok(lfb_unpin(worker, &page));
	}
}

static void stream(lfb_worker *worker, struct table *table)
{
	static const unsigned flags[] = { 0, LFB_PIN_BULK_READ, LFB_PIN_BULK_WRITE };
	enum { LENGTH = TABLE_PAGES / COUNT_OF(flags) };

	for (size_t i = 0; i < COUNT_OF(flags); i++) {
		bool writes = flags[i] == LFB_PIN_BULK_WRITE;
		lfb_stream_options options = { i * LENGTH, LENGTH, .flags = flags[i],
					       .latch = writes ? LFB_EXCLUSIVE : LFB_SHARED };
		lfb_stream *pages;
		lfb_page page;

		assert_ok(lfb_stream_open(worker, table->file, &options, &pages));
		for (uint64_t page_no = i * LENGTH; page_no < (i + 1) * LENGTH; page_no++) {
			assert_ok(lfb_stream_next(pages, &page, NULL));
			check(table, page_no, page.data);
			if (writes)
				change(worker, table, page_no, &page);
			assert_ok(lfb_unpin(worker, &page));
		}
		assert_error(lfb_stream_next(pages, &page, NULL), -ENODATA);
		lfb_stream_close(pages);
	}
}

static void prefetch(lfb_worker *worker, struct table *table)
{
	static const uint64_t pages[] = { 1, 2, 3, 50, 99 };

	assert_ok(lfb_prefetch(worker, table->file, pages, COUNT_OF(pages)));
	for (size_t i = 0; i < COUNT_OF(pages); i++)
		table_read(worker, table, pages[i]);
}

static void scribble(lfb_worker *worker, lfb_file *file, uint64_t page_no)
{
	lfb_page page;

	assert_ok(lfb_pin_with(worker, file, page_no, LFB_EXCLUSIVE, LFB_PIN_OVERWRITE, &page));
	assert_ok(lfb_unpin(worker, &page));
}

static void extend_and_truncate(lfb_worker *worker, struct table *table)
{
	uint64_t first;

	assert_ok(lfb_file_extend(worker, table->file, 4, &first));
	assert_int_equal(first, TABLE_PAGES);
	scribble(worker, table->file, first + 1);
	assert_ok(lfb_file_truncate(worker, table->file, TABLE_PAGES));
	assert_int_equal(lfb_file_pages(table->file), TABLE_PAGES);
}

static void checkpoint(lfb_worker *worker, struct table *table)
{
	lfb_checkpoint_options options = { .file = table->file };

	table_write(worker, table, 5, 0);
	assert_ok(lfb_checkpoint_with(worker, &options));
	check_stored(table);
}

static void discard(lfb_worker *worker, struct table *table)
{
	assert_ok(lfb_file_discard(worker, table->file, 0, EARLY_PAGES));
	table_read(worker, table, 5);
}

static void close_and_reopen(lfb_worker *worker, struct table *table)
{
	lfb_file *reader;

	table_write(worker, table, 6, 0);
	assert_ok(lfb_file_open(worker, table->path, LFB_READ_ONLY, &reader));
	assert_ok(lfb_file_close(worker, table->file));
	check_stored(table);
	assert_ok(lfb_file_close(worker, reader));
	assert_ok(lfb_file_open(worker, table->path, 0, &table->file));
	table_write(worker, table, 6, 0);
	assert_ok(lfb_file_close(worker, table->file));
	assert_ok(lfb_file_open(worker, table->path, 0, &table->file));
	table_read(worker, table, 6);
}

static void abandon(lfb_worker *worker, struct table *table)
{
	assert_ok(lfb_file_abandon(worker, table->file));
	assert_ok(lfb_file_open(worker, table->path, 0, &table->file));
	table_write(worker, table, 7, 0);
}

static void create_and_remove(lfb_worker *worker, struct table *table)
{
	lfb_file *spare;

	(void)table;
	assert_ok(lfb_file_open(worker, SPARE_PATH, LFB_CREATE_NEW, &spare));
	assert_ok(lfb_file_extend(worker, spare, 2, NULL));
	scribble(worker, spare, 1);
	assert_ok(lfb_file_remove(worker, SPARE_PATH));
	assert_int_equal(lfb_file_pages(spare), 0);
	assert_ok(lfb_file_close(worker, spare));

	assert_ok(lfb_file_open(worker, SPARE_PATH, LFB_CREATE, &spare));
	assert_ok(lfb_file_close(worker, spare));
	assert_ok(lfb_file_remove(worker, SPARE_PATH));
	assert_int_equal(disk_fd(rig.disk, SPARE_PATH), -1);
}

static void open_a_worker(lfb_worker *worker, struct table *table)
{
	assert_ok(lfb_worker_open(rig.pool, &worker));
	lfb_set_kernel_readahead(worker, false);
	table_read(worker, table, 200);
	assert_ok(lfb_worker_close(worker));
}

static void inspect(lfb_worker *worker, struct table *table)
{
	lfb_resident_page entry;
	lfb_stats part;
	lfb_page page;
	unsigned found = 0;

	assert_int_equal(stats().frames, STALL_FRAMES);
	assert_ok(lfb_partition_stats(rig.pool, 0, &part));
	lfb_recovery_lsn(rig.pool); /* What is at risk depends on where the stuck file is. */
	assert_ok(lfb_write_error(worker));
	assert_ok(lfb_pin(worker, table->file, 9, LFB_UNLATCHED, &page));
	for (size_t cursor = 0; lfb_next_resident(rig.pool, &cursor, &entry);)
		found += entry.file == table->file && entry.page_no == 9;
	assert_int_equal(found, 1);
	assert_ok(lfb_unpin(worker, &page));
}

static const struct step {
	const char *name;
	void (*run)(lfb_worker *worker, struct table *table);
} steps[] = {
	{ "latches", take_latches },
	{ "misses", miss },
	{ "bulk pins", use_rings },
	{ "views", view },
	{ "streams", stream },
	{ "a prefetch", prefetch },
	{ "an extend and a truncate", extend_and_truncate },
	{ "a checkpoint", checkpoint },
	{ "a discard", discard },
	{ "closes and opens", close_and_reopen },
	{ "an abandon", abandon },
	{ "creations and removals", create_and_remove },
	{ "a new worker", open_a_worker },
	{ "inspection", inspect },
};

static int standing_by(struct job *job)
{
	atomic_size_t *step = job->arg;

	for (size_t i = 0; i < COUNT_OF(steps); i++) {
		atomic_store_explicit(step, i, memory_order_relaxed);
		steps[i].run(job->worker, &bystanders[0]);
		steps[i].run(job->worker, &bystanders[1]);
	}
	return 0;
}

void require_service(const char *circumstances)
{
	atomic_size_t step = 0;
	struct job *job = job_start(standing_by, .arg = &step);
	char wish[200];

	for (long since = 0; !job->done;) {
		snprintf(wish, sizeof(wish), "%s: the end of %s", circumstances,
			 steps[atomic_load(&step)].name);
		await_more(&since, __FILE__, __LINE__, wish);
	}
	assert_ok(job_finish(job));
}
