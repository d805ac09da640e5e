/* config.h - The settings of one run: one row of the results. */
#ifndef BENCH_WORKLOADS_CONFIG_H
#define BENCH_WORKLOADS_CONFIG_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct config {
	const struct workload *workload;
	double write_share; /* Negative until the plan has chosen the default. */
	double skew;
	bool dependent;
	uint64_t seed;
	unsigned threads;
	uint64_t rate; /* Operations offered a second; 0 for a closed loop. */

	/* The run ends at the first of these limits; 0 is no limit. */
	uint64_t duration_ns, requests;
	uint64_t series_ns; /* How often to sample the counts; 0 for never. */

	const char *file; /* NULL for a scratch file. */
	uint64_t data_pages, pool_pages;
	size_t page_size;
	bool direct, cold, no_copy;
	uint64_t disk_latency_ns;

	const struct engine *engine;

	/* The rest is for lfbuf alone. */
	const struct design *design;
	const char *policy;
	bool view, ring, kernel_readahead;
	bool no_background_threads, prefer_clean, no_sync, no_io_uring;
	unsigned partitions, max_writers, low_mark, high_mark, depth;
	uint64_t checkpoint_interval_ns;

	/* And these for the B+tree on it. */
	uint64_t log_bytes, commit_every;
	bool no_double_write, full_checkpoints;
};

#endif
