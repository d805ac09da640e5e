/*
 * options.h - The options of "lfb-bench run".
 *
 * Each option that takes a list is an axis, and the runs are the points of the grid.
 */
#ifndef BENCH_RUN_OPTIONS_H
#define BENCH_RUN_OPTIONS_H

#include "kit/args.h"
#include "workloads/config.h"

/* Axes vary in this order, the last fastest, so that runs to be compared are neighbours. */
enum option_id {
	OPT_WORKLOAD,
	OPT_WRITE_SHARE,
	OPT_DEPENDENT,
	OPT_POOL_SIZE,
	OPT_DIRECT,
	OPT_COLD,
	OPT_DISK_LATENCY,
	OPT_THREADS,
	OPT_ENGINE,
	/* The axes from here on multiply lfbuf's runs alone. */
	OPT_POLICY,
	OPT_ACCESS,
	OPT_DEPTH,
	OPT_RING,
	OPT_KERNEL_READAHEAD,
	OPT_CHECKPOINT_INTERVAL,
	OPT_PARTITIONS,
	OPT_MAX_WRITERS,
	OPT_MARKS,
	OPT_NO_BACKGROUND_THREADS,
	OPT_PREFER_CLEAN,
	OPT_NO_SYNC,
	OPT_NO_IO_URING,
	OPT_RECLAIM,
	AXES,

	OPT_FILE = AXES,
	OPT_DATA_SIZE,
	OPT_PAGE_SIZE,
	OPT_DURATION,
	OPT_REQUESTS,
	OPT_SEED,
	OPT_REPEAT,
	OPT_OUTPUT,
	OPT_PLOT,
	OPTIONS,
};

struct options {
	struct arg_list axes[AXES]; /* Empty where not given. */
	struct config common;	    /* What no axis sets. */
	uint64_t data_size;	    /* 0 where not given. */
	unsigned repeats;
	size_t output_format;
	const char *plot_path;
};

/* Fills the struct options that is its input. */
extern const struct argp options_argp;

/* How many values an axis has: those given, or its defaults. */
size_t option_values(const struct options *options, enum option_id axis);

/* Whether an axis has any say in a run. If not, it is neither multiplied nor reported. */
bool option_applies(const struct config *config, enum option_id axis);

/* Sets one of its values in @config. */
void option_apply(const struct argp_state *state, const struct options *options,
		  enum option_id axis, size_t index, struct config *config);

#endif
