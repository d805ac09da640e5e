/* workload.h - Which pages a run asks for, and in what order. */
#ifndef BENCH_WORKLOADS_WORKLOAD_H
#define BENCH_WORKLOADS_WORKLOAD_H

#include "workloads/config.h"
#include "workloads/keys.h"

struct workload {
	const char *name;
	struct keys (*make_keys)(const struct config *config);
	uint64_t min_pages;
	bool takes_write_share;
	bool takes_skew;
	bool always_writes;
	bool bulk;    /* Pages outside its hot set may go through a ring. */
	bool hot_set; /* The first half pool of pages is a hot set. */
	bool appends; /* Each operation adds a page to an empty file. */
	bool on_tree; /* Its pages are the leaves of a B+tree, reached by descent. */
};

/* For arg_choice(), and what its result stands for. */
const char *workload_name(size_t index);
const struct workload *workload_at(size_t index);

/* The run's operations. */
struct keys workload_keys(const struct config *config);

/* Reads that fill the pool before a run; fewer if the workload needs fewer pages. */
struct keys workload_preload_keys(const struct config *config);

uint64_t workload_hot_pages(const struct config *config);

void keys_free(struct keys *keys);

/* For the workloads themselves: room for random transactions of @requests keys each. */
struct keys keys_for_transactions(const struct config *config, unsigned requests);

enum { DESCENT_INNER_PAGES = 64 };

struct keys zipf_keys(const struct config *config);
struct keys descent_keys(const struct config *config);
struct keys select_only_keys(const struct config *config);
struct keys tpcb_keys(const struct config *config);

#endif
