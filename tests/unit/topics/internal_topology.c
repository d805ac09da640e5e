/*
 * internal_topology.c - Asking about nodes needs no memory. stress/numa/ checks the answers.
 */
#include <stdlib.h>
#include <sys/resource.h>

#include "process.h"
#include "sys/topology.h"
#include "unit.h"

/* qemu-user accepts the limit and sets none, so the test would take the machine's memory. */
static void limit_memory(void)
{
	struct rlimit limit = { 1, 1 };

	REQUIRE(setrlimit(RLIMIT_DATA, &limit) == 0 && getrlimit(RLIMIT_DATA, &limit) == 0);
	skip_in_child_unless(limit.rlim_cur == 1);
}

static void ask_without_memory(void)
{
	static void *volatile taken;
	int nodes[4];

	limit_memory();
	for (size_t size = 4096; size; size -= 8)
		do
			taken = malloc(size);
		while (taken);
	lfb_memory_nodes(nodes, COUNT_OF(nodes));
	REQUIRE(lfb_node_limit() >= 1);
	REQUIRE(lfb_node_distance(0, 1) > 0);
	lfb_place_thread(pthread_self(), 0);
}

TEST(running_out_of_memory_neither_prints_nor_exits)
{
	char errors[256];

	resident_bytes(); /* Skips under a sanitizer, which cannot run out. */
	assert_in_child(limit_memory);
	int status = run_in_child(ask_without_memory, errors, sizeof(errors));

	assert_string_equal(errors, "");
	assert_int_equal(status, 0);
}
