/*
 * recording.c - What a trace holds, and that no pin waits for it.
 */
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "job.h"

#define TRACE_PATH "pool.trace"

/* The rows, but for the first two lines and the rig's own worker and file. */
static const char *rows(void)
{
	static char text[4096];
	FILE *file = fopen(TRACE_PATH, "r");

	assert_ok(lfb_trace_flush(rig.worker));
	REQUIRE(file);
	text[fread(text, 1, sizeof(text) - 1, file)] = '\0';
	fclose(file);
	assert_contains(text, "# lfbuf trace 1 frames=32 page_size=1024 partitions=1 ");
	assert_contains(text, "\nop,worker,file,page,value\nworker,1,0,0,0\nopen,1,1,128,0\n");
	return strchr(strstr(text, "open,1,1,"), '\n') + 1;
}

TEST(every_kind_of_hit_is_recorded_in_order)
{
	lfb_view view;
	lfb_page page;

	rig_open(.logged = true, .pool.trace_path = TRACE_PATH);
	for (int i = 0; i < 3; i++)
		read_page(7);
	log_page(8, 20);
	assert_ok(lfb_view_begin(rig.worker, rig.file, 7, &view));
	assert_ok(lfb_view_pin(rig.worker, &view, LFB_SHARED, &page));
	assert_ok(lfb_relatch(rig.worker, &page, LFB_UNLATCHED));
	assert_ok(try_read(rig.worker, 9, LFB_PIN_BULK_READ, NULL));
	assert_ok(lfb_unpin(rig.worker, &page));
	assert_error(try_read(rig.worker, 10, LFB_PIN_RESIDENT, NULL), -ENOENT);
	assert_ok(lfb_checkpoint(rig.worker));
	assert_ok(lfb_file_truncate(rig.worker, rig.file, 100));
	assert_string_equal(rows(), "read,1,1,7,0\nread,1,1,7,0\nread,1,1,7,0\n"
				    "pin,1,1,8,0\ndirty,1,1,8,20\nunpin,1,1,8,0\n"
				    "read,1,1,7,0\nhold,1,1,7,0\nread,1,1,9,8\nunpin,1,1,7,0\n"
				    "flushed,0,0,0,20\ncheckpoint,1,0,0,0\nlength,1,1,100,0\n");
	assert_int_equal(stats().trace_dropped, 0);
}

TEST(a_stale_handle_is_still_refused)
{
	rig_open(.pool.trace_path = TRACE_PATH);
	lfb_page page = pin(3, LFB_SHARED), copy = page;

	assert_ok(lfb_unpin(rig.worker, &page));
	assert_error(lfb_unpin(rig.worker, &page), -EINVAL);
	assert_error(lfb_unpin(rig.worker, &copy), -EINVAL);
	assert_string_equal(rows(), "read,1,1,3,0\n");
}

TEST(a_trace_replaces_no_file)
{
	char error[200];
	lfb_pool_options options = { 1 << 20, .trace_path = DATA_PATH, .error = error,
				     .error_size = sizeof(error) };
	lfb_pool *pool;

	rig_open(.real_files = true);
	assert_error(lfb_pool_open(&options, &pool), -EEXIST);
	assert_contains(error, DATA_PATH ": cannot record a trace: the file is not empty");
	assert_stored(0, rig.pages, 1);
	options.trace_path = "missing/" TRACE_PATH;
	assert_error(lfb_pool_open(&options, &pool), -ENOENT);
}

TEST(a_full_disk_ends_the_trace_and_nothing_else)
{
	rig_open(.pool.trace_path = "/dev/full");
	read_range(0, 100);
	assert_error(lfb_trace_flush(rig.worker), -ENOSPC);
	assert_contains(lfb_last_error(rig.worker), "trace");
	assert_int_equal(stats().trace_dropped, 2 + 2 * 100);
}

enum { THREADS = 4, READS = 20000 };

static int reading_own_pages(struct job *job)
{
	for (uint64_t i = 0; i < READS; i++)
		assert_ok(try_read(job->worker, job->page_no * 4 + i % 4, 0, NULL));
	return 0;
}

struct tally {
	uint64_t records, dropped;
};

static struct tally tally_rows(FILE *file)
{
	struct tally tally = { 0 };
	char line[200];

	for (unsigned number = 1; fgets(line, sizeof(line), file); number++)
		if (strncmp(line, "dropped,", 8) == 0)
			tally.dropped = strtoull(strrchr(line, ',') + 1, NULL, 10);
		else if (number > 2)
			tally.records += strncmp(line, "read,", 5) == 0 ? 2 : 1;
	fclose(file);
	return tally;
}

/* Each worker and the file open and close, but for the rig's file; each read is two. */
#define ALL_RECORDS (2 * (THREADS + 1) + 1 + 2 * THREADS * READS + 1)

static void *tally_pipe(void *tally)
{
	FILE *file = fdopen((int)((struct tally *)tally)->records, "r");

	REQUIRE(file && fcntl(fileno(file), F_SETFL, 0) == 0);
	*(struct tally *)tally = tally_rows(file);
	return NULL;
}

TEST(pins_go_on_while_the_trace_is_stuck_and_what_is_dropped_is_counted)
{
	pthread_t reader;

	assert_ok(mkfifo(TRACE_PATH, 0600));
	struct tally tally = { .records = (uint64_t)open(TRACE_PATH,
							 O_RDONLY | O_NONBLOCK | O_CLOEXEC) };

	rig_open(.pool = { .trace_path = TRACE_PATH, .trace_buffer_bytes = 4096 });
	run_jobs(THREADS, reading_own_pages, NULL);
	assert_true(stats().trace_dropped > READS);
	assert_ok(pthread_create(&reader, NULL, tally_pipe, &tally));
	assert_ok(lfb_trace_flush(rig.worker));
	uint64_t dropped = stats().trace_dropped;

	assert_ok(lfb_file_abandon(rig.worker, rig.file));
	rig_close();
	assert_ok(pthread_join(reader, NULL));
	assert_int_equal(tally.dropped, dropped);
	assert_int_equal(tally.records + dropped, ALL_RECORDS);
}

TEST(a_large_enough_buffer_loses_nothing_of_many_threads)
{
	rig_open(.pool.trace_path = TRACE_PATH);
	run_jobs(THREADS, reading_own_pages, NULL);
	assert_ok(lfb_file_abandon(rig.worker, rig.file));
	rig_close();
	struct tally tally = tally_rows(fopen(TRACE_PATH, "r"));

	assert_int_equal(tally.dropped, 0);
	assert_int_equal(tally.records, ALL_RECORDS);
}

TEST(records_reach_the_file_without_a_flush)
{
	struct stat before, now;

	rig_open(.pool.trace_path = TRACE_PATH);
	for (int i = 0; i < 3; i++) {
		assert_ok(lfb_trace_flush(rig.worker));
		assert_ok(stat(TRACE_PATH, &before));
		read_page(1);
		AWAIT(stat(TRACE_PATH, &now) == 0 && now.st_size > before.st_size);
	}
}
