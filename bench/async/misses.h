/* misses.h - One thread's random reads of a file, for a time. Any failure ends the program. */
#ifndef BENCH_ASYNC_MISSES_H
#define BENCH_ASYNC_MISSES_H

#include "workloads/data.h"

enum { MOST_DEPTH = 1024 };

struct miss_setting {
	uint64_t pool_bytes;
	unsigned depth; /* Asynchronous pins kept in progress; with 0 each pin waits. */
	bool direct, io_uring;
};

/* In a new pool, once that is full. Every page is checked. Returns misses a second. */
double misses_measure(const struct miss_setting *setting, const struct data_file *data,
		      uint64_t duration_ns, uint64_t seed);

#endif
