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
	char **paths;	     /* Up to a NULL. */
	const char *plot, *baseline;
	bool summary_only;
	enum trace_format format;
	struct trace_choices choices;
	struct pool_size size;
	struct play_setup setup;
	enum report_format output;
};

/* Exits on bad usage. */
void replay_parse_options(int argc, char **argv, struct replay_options *out);

/* The format that was asked for, or else the one that @path suggests. */
enum trace_format replay_format(const struct replay_options *options, const char *path);

/* Whether runs are compared with the baseline's. */
bool replay_compares(const struct replay_options *options);

#endif
