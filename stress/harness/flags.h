/*
 * flags.h - The options that every program in the stress suite takes.
 *
 *	flags_parse(argc, argv, "What it does.", NULL);
 *	unsigned threads = flags_threads(4, 1, MOST_THREADS);
 *	watchdog_start(flags.patience_ns);
 *	for (uint64_t turn = 0; flags_go_on(turn, 1, 64); turn++)
 *		trial(flags.seed + turn, flags_policy(turn), threads);
 */
#ifndef STRESS_HARNESS_FLAGS_H
#define STRESS_HARNESS_FLAGS_H

#include <stdbool.h>

#include "designs/design.h"
#include "kit/options.h"

struct common_flags {
	uint64_t seed, patience_ns;
	uint64_t duration_ns; /* 0 unless given. */
	unsigned threads;     /* 0 unless given. */
	const char *policy;   /* NULL unless given. */
	size_t policy_count;
	const struct design *design; /* The library's own unless given. */
};

extern struct common_flags flags;

/*
 * Parses the common options, and the program's own, which may be NULL. Exits on bad usage.
 * From then on, a failure prints the command that repeats the run (repeat.h).
 */
void flags_parse(int argc, char **argv, const char *purpose, const struct option_spec *own);

bool flags_given(const char *name);

/* The chosen policies in turn, round and round. One may be a path, for policy_resolve(). */
const char *flags_policy(uint64_t turn);

/* As lfb_pool_open(), with the chosen design. Its policy may be a path. */
int flags_open_pool(const lfb_pool_options *given, lfb_pool **out);

/* For a program that can check no design but the library's: exits if another was chosen. */
void flags_refuse_designs(const char *reason);

/* @usual, or the nearest to --threads from @least to @most. Says so if that is not the same. */
unsigned flags_threads(unsigned usual, unsigned least, unsigned most);

/* Whether a turn follows @done others: @usual in all, or @least and then until --duration. */
bool flags_go_on(uint64_t done, uint64_t least, uint64_t usual);

#endif
