/* options.h - The options of "lfb-bench run". */
#ifndef BENCH_RUN_OPTIONS_H
#define BENCH_RUN_OPTIONS_H

#include "kit/options.h"
#include "workloads/config.h"

/* What the options set. The plan completes the config from the rest. */
struct settings {
	struct config config;
	size_t workload, engine, design;
	uint64_t data_size;
	unsigned repeats;
	bool each_round;
	const char *plot_path;
};

/* The order of the runs, slowest first, which makes neighbours of those to be compared. */
enum { SWEEP_WORK = 1, SWEEP_ENGINE, SWEEP_LFBUF, SWEEP_DESIGN };

/* What an option may need of a run, to have a say in it. The later ones imply ON_LFBUF. */
enum {
	SHARES_WRITES = 1 << 0,
	CHOOSES_PAGES = 1 << 1,
	SKEWED = 1 << 2,
	ON_LFBUF = 1 << 3,
	IN_BULK = 1 << 4,
	BUFFERED = 1 << 5,
	ON_REAL_DISK = 1 << 6,
	HAS_PARTITIONS = 1 << 7,
	HAS_WRITERS = 1 << 8,
	HAS_MARKS = 1 << 9,
	ON_PAGES = 1 << 10,
	ON_TREE = 1 << 11,
};

unsigned traits_of(const struct config *config);

/* What to measure, and what to make of it. Both set a struct settings. */
extern const struct option_spec run_options[], run_result_options[];

/* After parsing. If the command leaves the work to us, chooses work that measures the pool. */
bool run_choose_default_work(struct options *options);

/* The last group of the help. */
enum { RUN_RESULTS_GROUP = 6 };

/* The help's text, for the caller to free. */
char *run_doc(const char *program);

#endif
