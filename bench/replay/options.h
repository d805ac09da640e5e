/* options.h - The command line of lfb-bench replay. */
#ifndef BENCH_REPLAY_OPTIONS_H
#define BENCH_REPLAY_OPTIONS_H

#include "kit/options.h"
#include "replay/play.h"

#define BELADY "belady"

enum { MIN_POOL_PAGES = 16 };

/* The trait of a run that goes through the pool, as Belady's does not. */
enum { POOLED = 1 };

/* So many pages, or if that is 0, this share of the trace's distinct pages. */
struct pool_size {
	uint64_t pages;
	double share;
};

struct replay_options {
	struct options line; /* Selecting a point sets the size and the setup. */
	const char *path, *plot;
	struct trace trace; /* Its format and columns. */
	struct pool_size size;
	struct play_setup setup;
	enum report_format output;
};

/* Exits on bad usage. */
void replay_parse_options(int argc, char **argv, struct replay_options *out);

#endif
