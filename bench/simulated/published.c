/*
 * published.c - The figures, and where their threads ran.
 *
 * A profile's costs are fitted only to loops that add. The loops that read and compare, as the
 * pool does, check it. A loop's own work comes from its figure without contention.
 */
#include "simulated/published.h"

#define PERFBOOK "Paul McKenney, perfbook, CodeSamples: "
#define FOLLY "folly, CacheLocalityBenchmark.cpp: "
#define YANG "Chaoran Yang and John Mellor-Crummey, fast-wait-free-queue: "
#define DOWNS "Travis Downs, concurrency-hierarchy-bench: "

enum { CHECKED, FITTED };

/* folly gives the time that each of 32 threads takes. */
#define STRIPES(count, ns)                                                                         \
	{                                                                                          \
		32, 2, count, 32e3 / (ns), FITTED                                                  \
	}

const struct published_series published[] = {
	/* Its threads were not pinned, and are taken to spread over the sockets. */
	{ "increment",
	  PERFBOOK "8 x Xeon 8176",
	  "xeon",
	  loop_increment,
	  0,
	  { { 1, 8, 1, 207, FITTED },
	    { 2, 8, 1, 31, FITTED },
	    { 8, 8, 1, 39, FITTED },
	    { 16, 8, 1, 43, FITTED },
	    { 32, 8, 1, 45, FITTED },
	    { 64, 8, 1, 40, FITTED },
	    { 128, 8, 1, 34, FITTED } } },
	{ "read-lock",
	  PERFBOOK "8 x Xeon 8176",
	  "xeon",
	  loop_read_lock,
	  16.7,
	  { { 1, 8, 1, 36, FITTED },
	    { 2, 8, 1, 13, CHECKED },
	    { 8, 8, 1, 6.9, CHECKED },
	    { 16, 8, 1, 8.2, CHECKED },
	    { 32, 8, 1, 6.9, CHECKED },
	    { 64, 8, 1, 5.1, CHECKED },
	    { 128, 8, 1, 4.2, CHECKED } } },
	{ "stripes",
	  FOLLY "2 x Xeon E5-2660",
	  "xeon",
	  loop_increment,
	  33,
	  { STRIPES(1, 993), STRIPES(2, 551), STRIPES(4, 302), STRIPES(8, 157), STRIPES(16, 81),
	    STRIPES(32, 38) } },
	/* 36 threads fill one socket. Alone, a thread's addition and delay take 39 ns. */
	{ "add-pairs",
	  YANG "2 x Haswell",
	  "xeon",
	  loop_add_pair,
	  34,
	  { { 36, 1, 1, 90, FITTED }, { 72, 2, 1, 30, FITTED } } },
	{ "queue-pairs",
	  YANG "2 x Haswell",
	  "xeon",
	  loop_queue_pair,
	  34,
	  { { 36, 1, 1, 3.8, CHECKED }, { 72, 2, 1, 1.6, CHECKED } } },
	/* The one series for this maker, so every other point checks. 64 fill a socket. */
	{ "increment",
	  PERFBOOK "EPYC Milan, a virtual machine",
	  "epyc",
	  loop_increment,
	  0,
	  { { 1, 1, 1, 395, FITTED },
	    { 2, 1, 1, 178, CHECKED },
	    { 8, 1, 1, 155, FITTED },
	    { 16, 1, 1, 138, CHECKED },
	    { 32, 1, 1, 119, CHECKED },
	    { 64, 1, 1, 110, FITTED },
	    { 128, 2, 1, 80, FITTED } } },
	{ "increment",
	  DOWNS "Graviton2",
	  "graviton",
	  loop_increment,
	  0,
	  { { 1, 1, 1, 189, FITTED },
	    { 2, 1, 1, 118, FITTED },
	    { 8, 1, 1, 106, FITTED },
	    { 16, 1, 1, 106, FITTED } } },
	{ "cas",
	  DOWNS "Graviton2",
	  "graviton",
	  loop_cas,
	  2.5,
	  { { 1, 1, 1, 119, FITTED },
	    { 2, 1, 1, 38, CHECKED },
	    { 8, 1, 1, 25, CHECKED },
	    { 16, 1, 1, 25, CHECKED } } },
	{ 0 },
};
