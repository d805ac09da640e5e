/* options.h - The command line of lfb-bench replay. */
#ifndef BENCH_REPLAY_OPTIONS_H
#define BENCH_REPLAY_OPTIONS_H

#include "kit/args.h"
#include "kit/report.h"
#include "replay/play.h"

#define BELADY "belady"

enum { MIN_POOL_PAGES = 16 };

/* So many pages, or if that is 0, this share of the trace's distinct pages. */
struct pool_size {
	uint64_t pages;
	double share;
};

struct replay_options {
	const char *path, *plot;
	struct trace trace; /* Its format and columns. */
	bool format_given;
	struct arg_list policies;
	struct pool_size sizes[ARG_LIST_MAX];
	unsigned threads[ARG_LIST_MAX];
	size_t size_count, thread_count;
	struct play_setup setup; /* What all runs share. */
	enum report_format output;
};

/* Exits on bad usage. */
void replay_parse_options(int argc, char **argv, struct replay_options *out);

#endif
