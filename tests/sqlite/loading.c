/* loading.c - The extension's life in a process. The tests run in order, and load it once. */
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "unit.h"

static const char *default_vfs(void)
{
	return sqlite3_vfs_find(NULL)->zName;
}

static void require_success(pid_t child)
{
	int status;

	assert_int_equal(waitpid(child, &status, 0), child);
	assert_int_equal(status, 0);
}

static void bad_pool_size_is_named_and_changes_nothing(void **state)
{
	const char *sizes[] = {
		"lots", "-1MB",		"1XB", "1MB2", "1iB", "0", "4kB", "99999999999999999999",
		"nan",	"99999999999TB"
	};

	for (size_t i = 0; i < COUNT_OF(sizes); i++) {
		const char *error = try_load_extension(sizes[i]);

		assert_non_null(error);
		assert_non_null(strstr(error, "LFBUF_POOL_SIZE="));
		assert_non_null(strstr(error, sizes[i]));
		assert_string_equal(default_vfs(), "unix");
	}
}

static sqlite3_vfs *shimmed;
static int shim_opens;

static int shim_open(sqlite3_vfs *self, const char *path, sqlite3_file *out, int flags,
		     int *out_flags)
{
	shim_opens++;
	return shimmed->xOpen(shimmed, path, out, flags, out_flags);
}

/* Over the default, as a VFS that encrypts would be. */
static sqlite3_vfs *make_shim(const char *name)
{
	static sqlite3_vfs shim;

	shimmed = sqlite3_vfs_find(NULL);
	shim = *shimmed;
	shim.zName = name;
	shim.xOpen = shim_open;
	return &shim;
}

static void require_refusal_under(sqlite3_vfs *hosts)
{
	sqlite3_vfs *plain = sqlite3_vfs_find(NULL);

	assert_int_equal(sqlite3_vfs_register(hosts, 1), SQLITE_OK);
	const char *error = try_load_extension("1MB");

	assert_non_null(error);
	assert_non_null(strstr(error, "default VFS"));
	assert_non_null(strstr(error, hosts->zName));
	assert_ptr_equal(sqlite3_vfs_find(NULL), hosts);
	assert_null(sqlite3_vfs_find("lfbuf"));
	assert_int_equal(sqlite3_vfs_register(plain, 1), SQLITE_OK);
}

static void it_does_not_displace_the_hosts_vfs(void **state)
{
	const char *built_in[] = { "unix-dotfile", "unix-excl", "unix-none" };
	const char *shims[] = { "cipher", "unix" };

	for (size_t i = 0; i < COUNT_OF(built_in); i++)
		require_refusal_under(sqlite3_vfs_find(built_in[i]));
	for (size_t i = 0; i < COUNT_OF(shims); i++) {
		sqlite3_vfs *shim = make_shim(shims[i]);

		require_refusal_under(shim);
		sqlite3_vfs_unregister(shim);
	}
}

static void pool_size_takes_the_usual_spellings(void **state)
{
	const struct {
		const char *text;
		int frames;
	} sizes[] = { { "1MB", 256 },	{ "1m", 256 },	  { "1 MiB", 256 },  { "1048576", 256 },
		      { "65536B", 16 }, { "1.5MB", 384 }, { "1GB", 262144 }, { "", 16384 } };

	for (size_t i = 0; i < COUNT_OF(sizes); i++) {
		pid_t child = fork();

		if (child == 0)
			_exit(try_load_extension(sizes[i].text) ||
			      counter("frames") != sizes[i].frames);
		require_success(child);
	}
}

static void it_outlives_the_connection_that_loaded_it(void **state)
{
	sqlite3 *db;
	char *name;

	load_extension("1MB");
	assert_string_equal(default_vfs(), "lfbuf");
	assert_int_equal(sqlite3_open(DB, &db), SQLITE_OK);
	assert_int_equal(sqlite3_file_control(db, "main", SQLITE_FCNTL_VFSNAME, &name), SQLITE_OK);
	assert_string_equal(name, "lfbuf/unix");
	sqlite3_free(name);
	make_table(db, 10000);
	assert_true(ask(db, "SELECT json_extract(lfbuf_stats(), '$.evictions')") > 0);
	assert_true(counter("writes_by_checkpoint") > 0);
	close_db(db);
}

static void loading_again_keeps_the_pool(void **state)
{
	int64_t evictions = counter("evictions");
	sqlite3 *db = open_pooled(":memory:");

	sqlite3_enable_load_extension(db, 1);
	run(db, "SELECT load_extension('%q')", EXTENSION);
	close_db(db);

	assert_int_equal(sqlite3_shutdown(), SQLITE_OK); /* This makes unix the default again. */
	load_extension("2MB");
	assert_string_equal(default_vfs(), "lfbuf");
	assert_int_equal(counter("frames"), 256);
	assert_int_equal(counter("evictions"), evictions);
}

static void shim_over_the_pool_outlasts_another_load(void **state)
{
	sqlite3_vfs *shim = make_shim("cipher");
	int64_t frames_given = counter("buffers_alloc");
	sqlite3 *db;

	assert_int_equal(sqlite3_vfs_register(shim, 1), SQLITE_OK);
	load_extension("1MB");
	assert_int_equal(sqlite3_open(DB, &db), SQLITE_OK);
	make_table(db, 100);
	close_db(db);
	assert_true(shim_opens > 0);
	assert_true(counter("buffers_alloc") > frames_given);
	sqlite3_vfs_unregister(shim);
}

static void only_main_databases_are_pooled(void **state)
{
	sqlite3 *db = open_pooled(""); /* A temporary database, which spills to a file. */
	int64_t frames_given = counter("buffers_alloc");

	make_table(db, 10000);
	assert_int_equal(ask(db, TOTAL), 10000);
	assert_int_equal(counter("buffers_alloc"), frames_given);
	run(db, "ATTACH '" DB "' AS attached; CREATE TABLE attached.copy AS SELECT * FROM t");
	assert_true(counter("buffers_alloc") > frames_given);
	close_db(db);
}

static void work_in_child(sqlite3 *inherited)
{
	REQUIRE(counter("misses") == 0);
	run(inherited, "UPDATE t SET n = n + 1");
	close_db(inherited);
	REQUIRE(counter("buffers_alloc") == 0); /* That went past both pools. */

	sqlite3 *db = open_pooled(DB);

	run(db, "UPDATE t SET n = n + 1");
	REQUIRE(counter("evictions") > 0);
	close_db(db);
}

static void child_of_fork_gets_a_pool_of_its_own(void **state)
{
	sqlite3 *db = open_pooled(DB);

	make_table(db, 10000);
	pid_t child = fork();

	if (child == 0) {
		work_in_child(db);
		_exit(0);
	}
	require_success(child);
	assert_int_equal(ask(db, TOTAL), 30000);
	require_intact(db);
	close_db(db);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(bad_pool_size_is_named_and_changes_nothing),
		cmocka_unit_test(pool_size_takes_the_usual_spellings),
		cmocka_unit_test(it_does_not_displace_the_hosts_vfs),
		SCRATCH_TEST(it_outlives_the_connection_that_loaded_it),
		cmocka_unit_test(loading_again_keeps_the_pool),
		SCRATCH_TEST(shim_over_the_pool_outlasts_another_load),
		SCRATCH_TEST(only_main_databases_are_pooled),
		SCRATCH_TEST(child_of_fork_gets_a_pool_of_its_own),
	};

	/* ThreadSanitizer cannot follow threads that start after a fork() among threads. */
	if (getenv("LFB_TEST_UNDER_TSAN"))
		cmocka_set_skip_filter("child_of_fork*");
	return cmocka_run_group_tests(tests, NULL, NULL);
}
