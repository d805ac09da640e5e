/* pass.h - One worker visits every page of a set of files, a page of each file in turn. */
#ifndef BENCH_MERGE_PASS_H
#define BENCH_MERGE_PASS_H

#include "merge/file_set.h"

/* For arg_choice(): the ways to visit a page. */
const char *access_name(size_t index);

struct pass_setting {
	size_t access;
	uint64_t pool_bytes;
	bool no_sync;
};

/* Each is for one page visited. A pass that reads has NAN writes, and the reverse. */
struct pass_cost {
	double ns, reads, writes;
};

/* Makes one pass in a new pool, which another file has filled. */
struct pass_cost pass_measure(const struct pass_setting *setting, struct file_set *set);

#endif
