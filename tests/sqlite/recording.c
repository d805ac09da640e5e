/* recording.c - LFBUF_TRACE. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "unit.h"

static int64_t requests_in(const char *path)
{
	FILE *trace = fopen(path, "re");
	int64_t requests = 0;
	char line[200];

	REQUIRE(trace);
	while (fgets(line, sizeof(line), trace))
		requests += strncmp(line, "read,", 5) == 0 || strncmp(line, "pin,", 4) == 0;
	fclose(trace);
	return requests;
}

static void the_trace_has_every_request_once_a_connection_closes(void **state)
{
	setenv("LFBUF_TRACE", "missing/trace", 1);
	assert_non_null(
		strstr(try_load_extension("1MB"), "LFBUF_TRACE: missing/trace: cannot record"));
	setenv("LFBUF_TRACE", "trace", 1);
	load_extension("1MB");

	sqlite3 *db = open_pooled(DB);

	make_table(db, 10000);
	assert_int_equal(ask(db, TOTAL), 10000);
	close_db(db);
	assert_true(counter("evictions") > 0);
	assert_int_equal(requests_in("trace"), counter("hits") + counter("misses"));
	assert_int_equal(counter("trace_dropped"), 0);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		SCRATCH_TEST(the_trace_has_every_request_once_a_connection_closes),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
