/* cases.c - Single cases of the example's tree: edges, races, the log's size, and refusals. */
#include <errno.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdatomic.h>
#include <string.h>
#include <unistd.h>

#include "btree/node.h"
#include "kit/team.h"
#include "shape.h"
#include "support/disk.h"
#include "support/pagefile.h"
#include "support/require.h"
#include "support/wrap.h"

#include <cmocka.h>

enum { PAGE_BYTES = 512, THREADS = 4 };

static struct disk *disk;
static struct btree_options options;
static struct btree tree;
static struct btree_worker worker;
static char reason[256];

static int set_up(void **state)
{
	(void)state;
	disk = disk_create_crashable();
	options = (struct btree_options){
		.pool = { .size_bytes = 64 * PAGE_BYTES,
			  .page_size = PAGE_BYTES,
			  .storage = &disk_storage,
			  .storage_arg = disk,
			  .error = reason,
			  .error_size = sizeof(reason) },
		.data_path = "data",
		.log_path = "log",
		.log_bytes = 128 * PAGE_BYTES,
	};
	return 0;
}

static int tear_down(void **state)
{
	(void)state;
	disk_destroy(disk);
	return 0;
}

static void open_tree(void)
{
	if (btree_open(&tree, &options) != 0)
		DIE("%s", reason);
	assert_int_equal(btree_worker_open(&tree, &worker), 0);
}

static void close_tree(void)
{
	assert_int_equal(btree_close(&tree), 0);
}

static void put_keys(struct btree_worker *self, uint64_t first, uint64_t end, uint64_t stride)
{
	for (uint64_t key = first; key < end; key += stride)
		REQUIRE(btree_put(self, key, ~key) == 0);
}

static struct shape shape_of_tree(void)
{
	struct shape shape;

	assert_int_equal(shape_check(&worker, &shape), 0);
	return shape;
}

struct visits {
	uint64_t count, last_key, most;
};

static bool count_visit(void *arg, uint64_t key, uint64_t value)
{
	struct visits *visits = arg;

	REQUIRE(value == ~key && (visits->count == 0 || key > visits->last_key));
	visits->last_key = key;
	return ++visits->count != visits->most;
}

static uint64_t keys_between(uint64_t first, uint64_t last, uint64_t most)
{
	struct visits visits = { .most = most };

	assert_int_equal(btree_scan(&worker, first, last, count_visit, &visits), 0);
	return visits.count;
}

/* ---- Edges and races --------------------------------------------------- */

static void every_key_is_a_key(void **state)
{
	uint64_t value;

	(void)state;
	open_tree();
	assert_int_equal(btree_get(&worker, 0, &value), -ENOENT);
	assert_int_equal(keys_between(0, UINT64_MAX, 0), 0);
	assert_int_equal(btree_put(&worker, UINT64_MAX, 0), 0);
	put_keys(&worker, 0, 2000, 2);
	assert_int_equal(btree_get(&worker, UINT64_MAX, &value), 0);
	assert_int_equal(keys_between(0, UINT64_MAX, 0), 1001);
	assert_int_equal(keys_between(UINT64_MAX, UINT64_MAX, 0), 1);
	assert_int_equal(keys_between(0, 0, 0), 1);
	assert_int_equal(keys_between(101, 899, 0), 399);
	assert_int_equal(keys_between(900, 100, 0), 0);
	assert_int_equal(keys_between(0, UINT64_MAX, 77), 77);

	for (uint64_t key = 100; key < 1900; key++) /* Whole leaves become empty. */
		assert_int_equal(btree_remove(&worker, key), 0);
	assert_int_equal(btree_get(&worker, 1000, &value), -ENOENT);
	assert_int_equal(keys_between(0, 2000, 0), 100);
	assert_int_equal(shape_of_tree().keys, 101);
	close_tree();
}

static void a_scan_outruns_one_stream(void **state)
{
	(void)state;
	options.pool.page_size = 4096;
	options.pool.size_bytes = options.log_bytes = 32 * options.pool.page_size;
	open_tree();
	put_keys(&worker, 0, 25000, 1);
	assert_int_equal(shape_of_tree().levels, 2);
	assert_in_range(shape_of_tree().nodes, 190, 200);
	assert_int_equal(keys_between(0, UINT64_MAX, 0), 25000);
	close_tree();
}

enum { SPACING = 100, SPACED_KEYS = 200, CROWDED_KEY = 100 * SPACING };

/* The scan has listed its leaves by now. It holds only the first, far from these keys. */
static bool split_a_later_leaf(void *arg, uint64_t key, uint64_t value)
{
	if (key == 0)
		put_keys(&tree.own, CROWDED_KEY + 1, CROWDED_KEY + SPACING, 1);
	return count_visit(arg, key, value);
}

static void a_scan_finds_keys_that_a_split_has_moved(void **state)
{
	struct visits visits = { 0 };

	(void)state;
	open_tree();
	put_keys(&worker, 0, SPACED_KEYS * SPACING, SPACING);
	assert_int_equal(shape_of_tree().levels, 2);
	assert_int_equal(btree_scan(&worker, 0, UINT64_MAX, split_a_later_leaf, &visits), 0);
	assert_int_equal(visits.count, SPACED_KEYS + SPACING - 1);
	close_tree();
}

static bool splits_before_next_view;

WRAP(lfb_view_begin);

/* Comes between a descent's look at the root and its look at the leaf. */
int wrap_lfb_view_begin(lfb_worker *self, lfb_file *file, uint64_t page_no, lfb_view *out)
{
	if (splits_before_next_view && page_no != ROOT_PAGE) {
		splits_before_next_view = false;
		put_keys(&tree.own, 1, SPACING, 1);
	}
	return real_lfb_view_begin(self, file, page_no, out);
}

static void a_descent_finds_a_key_that_a_split_has_moved(void **state)
{
	uint64_t value;

	(void)state;
	open_tree();
	put_keys(&worker, 0, SPACED_KEYS * SPACING, SPACING);
	splits_before_next_view = true;
	assert_int_equal(btree_get(&worker, SPACING, &value), 0);
	assert_false(splits_before_next_view);
	close_tree();
}

enum { RACED_KEYS = 20000 };

static void put_and_get(struct team *team, void *arg)
{
	uint64_t first = *(unsigned *)arg, value;
	struct btree_worker self;

	(void)team;
	REQUIRE(btree_worker_open(&tree, &self) == 0);
	for (uint64_t key = first; key < RACED_KEYS; key += THREADS) {
		REQUIRE(btree_put(&self, key, ~key) == 0);
		REQUIRE(btree_get(&self, key, &value) == 0 && value == ~key);
	}
	btree_worker_close(&self);
}

/* All of them work on the last leaf, so descents and splits overtake each other. */
static void threads_split_one_leaf(void **state)
{
	unsigned numbers[THREADS] = { 0, 1, 2, 3 };

	(void)state;
	open_tree();
	team_join(team_start("writer", THREADS, put_and_get, numbers, sizeof(*numbers)));
	assert_int_equal(shape_of_tree().keys, RACED_KEYS);
	assert_int_equal(keys_between(0, UINT64_MAX, 0), RACED_KEYS);
	close_tree();
}

/* ---- The log ----------------------------------------------------------- */

struct committer {
	struct btree_worker worker;
	atomic_int thread_id;
};

static void put_and_commit(struct team *team, void *arg)
{
	struct committer *self = arg;

	(void)team;
	REQUIRE(btree_worker_open(&tree, &self->worker) == 0);
	put_keys(&self->worker, 0, 1, 1);
	self->thread_id = gettid();
	REQUIRE(btree_commit(&self->worker) == 0);
}

static void commits_that_queue_share_a_sync(void **state)
{
	struct committer leader = { 0 }, others[THREADS] = { 0 };

	(void)state;
	options.pool.no_background_threads = true;
	open_tree();
	uint64_t syncs = disk_calls(disk, DISK_SYNC);
	struct gate *gate = disk_hold(disk, DISK_SYNC, DISK_BEFORE);
	struct team *first = team_start("first", 1, put_and_commit, &leader, 0);

	gate_await(gate);
	struct team *rest = team_start("rest", THREADS, put_and_commit, others, sizeof(*others));

	/* No update waits for that sync, and each commit then queues behind it. */
	for (unsigned i = 0; i < THREADS; i++)
		AWAIT(others[i].thread_id && thread_is_asleep(others[i].thread_id));
	gate_open(gate);
	team_join(first);
	team_join(rest);
	assert_int_equal(disk_calls(disk, DISK_SYNC) - syncs, 2);
	close_tree();
}

/* Finds the record by its bytes, so as to know nothing of the file's layout. */
static void spoil(struct disk *remains, const struct log_record *record)
{
	static char bytes[128 * PAGE_BYTES];
	int fd = disk_fd(remains, "log");

	assert_int_equal(pread(fd, bytes, sizeof(bytes), 0), sizeof(bytes));
	char *found = memmem(bytes, sizeof(bytes), record, sizeof(*record));

	assert_non_null(found);
	assert_int_equal(pwrite(fd, "torn", 4, found - bytes), 4);
}

static void a_log_that_ends_anywhere_gives_a_whole_tree(void **state)
{
	struct btree recovered;

	(void)state;
	options.pool.no_background_threads = true;
	open_tree();
	put_keys(&worker, 0, 50, 1); /* The root deepens, and two leaves split. */
	assert_int_equal(btree_commit(&worker), 0);
	assert_int_equal(shape_of_tree().nodes, 4);
	uint64_t keys = 0;

	for (uint64_t lsn = tree.log.start; lsn < tree.log.end; lsn++) {
		struct disk *remains = options.pool.storage_arg = disk_crash(disk, NULL);
		struct shape shape;

		spoil(remains, log_at(&tree.log, lsn));
		assert_int_equal(btree_open(&recovered, &options), 0);
		assert_int_equal(shape_check(&recovered.own, &shape), 0);
		assert_in_range(shape.keys, keys, keys + 1);
		keys = shape.keys;
		assert_int_equal(btree_close(&recovered), 0);
		disk_destroy(remains);
	}
	assert_int_equal(keys, 49);
	close_tree();
}

static void a_failed_sync_of_the_log_stays_failed(void **state)
{
	(void)state;
	open_tree();
	put_keys(&worker, 0, 1, 1);
	disk_fail(disk, DISK_SYNC, 1, 1, -EIO);
	assert_int_equal(btree_commit(&worker), -EIO);
	assert_int_equal(btree_commit(&worker), -EIO);
	assert_non_null(strstr(btree_error(&worker), "log"));
	assert_int_equal(btree_close(&tree), -EIO);
}

static int fail_syncs_of_data(void *arg, const struct disk_call *call)
{
	(void)arg;
	return call->op == DISK_SYNC && strcmp(call->path, "data") == 0 ? -EIO : 0;
}

/* The disk then shows the page to readers, and never keeps it. */
static void recovery_rewrites_what_a_failed_sync_lost(void **state)
{
	(void)state;
	options.pool.no_double_write = true; /* Or the pool would rewrite it from the spare. */
	open_tree();
	put_keys(&worker, 0, 5, 1);
	disk_set_hook(disk, fail_syncs_of_data, NULL);
	assert_int_equal(btree_close(&tree), -EIO);
	disk_set_hook(disk, NULL, NULL);
	open_tree();
	close_tree();

	struct disk *remains = disk_crash(disk, NULL);

	disk_destroy(disk);
	options.pool.storage_arg = disk = remains;
	open_tree();
	assert_int_equal(keys_between(0, UINT64_MAX, 0), 5);
	close_tree();
}

static void short_transfers_are_continued(void **state)
{
	(void)state;
	disk_stutter(disk);
	open_tree();
	put_keys(&worker, 0, 3000, 1);
	close_tree();
	open_tree();
	assert_int_equal(keys_between(0, UINT64_MAX, 0), 3000);
	close_tree();
}

enum { STEADY_KEYS = 28000, STEADY_UPDATES = 100000 };

/* About 2,000 leaves, which all fit in the pool, under a log of about as many records. */
static uint64_t writes_of_steady_updates(bool full_checkpoints)
{
	struct rng rng = { test_seed() };
	lfb_stats stats;

	options.full_checkpoints = full_checkpoints;
	open_tree();
	for (unsigned i = 0; i < STEADY_UPDATES; i++) {
		uint64_t key = rng_below(&rng, STEADY_KEYS);

		put_keys(&worker, key, key + 1, 1);
	}
	lfb_pool_stats(tree.pool, &stats);
	assert_int_equal(stats.evictions, 0);
	close_tree();
	assert_int_equal(pagefile_bytes(disk_fd(disk, "log")), options.log_bytes);
	return stats.writes_by_checkpoint;
}

static void checkpoints_below_an_lsn_write_fewer_pages(void **state)
{
	(void)state;
	options.pool.size_bytes = 4096 * PAGE_BYTES;
	options.pool.no_background_threads = true;
	open_tree();
	put_keys(&worker, 0, STEADY_KEYS, 1);
	close_tree();
	assert_true(STEADY_UPDATES * sizeof(struct log_record) > 40 * options.log_bytes);

	uint64_t below = writes_of_steady_updates(false), full = writes_of_steady_updates(true);

	print_message("pages written for %d updates: %lu below an LSN, %lu in full\n",
		      STEADY_UPDATES, below, full);
	assert_in_range(below, 1, full * 9 / 10);
}

/* ---- Refusals ---------------------------------------------------------- */

static void refuses(int error, const char *text)
{
	assert_int_equal(btree_open(&tree, &options), error);
	assert_non_null(strstr(reason, text));
}

static void files_that_do_not_belong_together_are_refused(void **state)
{
	const struct btree_options right = options;

	(void)state;
	open_tree();
	put_keys(&worker, 0, 100, 1);
	close_tree();

	options.log_path = "another log";
	refuses(-EEXIST, "data");
	options = right;
	options.data_path = "other data";
	refuses(-ENOENT, "other data");
	options = right;
	options.log_path = "data";
	refuses(-EMEDIUMTYPE, "no log");
	options = right;
	options.log_bytes *= 2;
	refuses(-EMEDIUMTYPE, "other sizes");
	options = right;
	options.pool.page_size *= 2;
	refuses(-EMEDIUMTYPE, "other sizes");
	options = right;
	options.log_bytes = 31 * PAGE_BYTES;
	refuses(-EINVAL, "32 pages");

	options = right;
	open_tree();
	assert_int_equal(keys_between(0, UINT64_MAX, 0), 100);
	close_tree();
}

#define CASE(name) cmocka_unit_test_setup_teardown(name, set_up, tear_down)

int main(void)
{
	const struct CMUnitTest cases[] = {
		CASE(every_key_is_a_key),
		CASE(a_scan_outruns_one_stream),
		CASE(a_scan_finds_keys_that_a_split_has_moved),
		CASE(a_descent_finds_a_key_that_a_split_has_moved),
		CASE(threads_split_one_leaf),
		CASE(commits_that_queue_share_a_sync),
		CASE(a_log_that_ends_anywhere_gives_a_whole_tree),
		CASE(a_failed_sync_of_the_log_stays_failed),
		CASE(recovery_rewrites_what_a_failed_sync_lost),
		CASE(short_transfers_are_continued),
		CASE(checkpoints_below_an_lsn_write_fewer_pages),
		CASE(files_that_do_not_belong_together_are_refused),
	};

	return cmocka_run_group_tests(cases, NULL, NULL);
}
