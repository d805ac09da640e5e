/* line_names.h - Saying what a cache line holds. */
#ifndef BENCH_SIMULATED_LINE_NAMES_H
#define BENCH_SIMULATED_LINE_NAMES_H

#include <lfbuf.h>

/* For the caller to free. @touched is an address in the line, and @file the pool's one file. */
char *line_name(const lfb_pool *pool, const lfb_file *file, const void *touched);

#endif
