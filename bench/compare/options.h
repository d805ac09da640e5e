/* options.h - The command line of "lfb-bench compare". */
#ifndef BENCH_COMPARE_OPTIONS_H
#define BENCH_COMPARE_OPTIONS_H

#include "run/options.h"

enum { OLD, NEW, BUILDS };

/* It holds a struct options, so do not copy it. */
struct comparison {
	struct options options;
	const char *programs[BUILDS];
	char **arguments; /* For both programs; free them with g_strfreev(). */
	unsigned rounds;
	double error_rate;
	uint64_t order_seed;
	enum report_format format;
};

/* Exits on bad usage. */
void comparison_from_arguments(struct comparison *comparison, int argc, char **argv);

#endif
