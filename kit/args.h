/*
 * args.h - Option values, for argp parsers.
 *
 * Each parser takes the whole text or refuses it: it names @option and what
 * was wrong, and exits with EXIT_USAGE.
 */
#ifndef KIT_ARGS_H
#define KIT_ARGS_H

#include <argp.h>
#include <stddef.h>
#include <stdint.h>

enum { EXIT_USAGE = 2 };

_Noreturn void usage_error(const struct argp_state *state, const char *format, ...)
	__attribute__((format(printf, 2, 3)));

/* A whole number from @min to @max. */
uint64_t arg_count(const struct argp_state *state, const char *option, const char *text,
		   uint64_t min, uint64_t max);

/* Bytes, more than 0: 8192, 8k, 64MB, 1.5GiB. Every unit is a power of 1024. */
uint64_t arg_size(const struct argp_state *state, const char *option, const char *text);

/* Nanoseconds: 2s, 0.5s, 100ms, 50us, 1m. A bare number is in seconds. May be 0. */
uint64_t arg_duration(const struct argp_state *state, const char *option, const char *text);

/* A share from 0 to 1: 0.2 or 20%. */
double arg_share(const struct argp_state *state, const char *option, const char *text);

/* The index of @text among the names that @name_at gives, up to its first NULL. */
size_t arg_choice(const struct argp_state *state, const char *option, const char *text,
		  const char *(*name_at)(size_t index));

/* Those names as "a, b, c", for the caller to free. */
char *arg_choices(const char *(*name_at)(size_t index));

enum { ARG_LIST_MAX = 64 };

struct arg_list {
	size_t count;
	const char *items[ARG_LIST_MAX];
};

/* Splits @text, in place, at its commas. No item may be empty. */
struct arg_list arg_list(const struct argp_state *state, const char *option, char *text);

#endif
