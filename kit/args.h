/*
 * args.h - The value of an option, from its text.
 *
 * Each parser takes the whole text or refuses it: it names the option and what
 * was wrong, and exits with EXIT_USAGE.
 */
#ifndef KIT_ARGS_H
#define KIT_ARGS_H

#include <stddef.h>
#include <stdint.h>

enum { EXIT_USAGE = 2 };

/* What usage_error() calls the command. options_parse() sets it. */
extern const char *usage_name;

_Noreturn void usage_error(const char *format, ...) __attribute__((format(printf, 1, 2)));

struct arg {
	const char *option, *text; /* The option's name has no dashes before it. */
};

/* A whole number from @min to @max. */
uint64_t arg_count(struct arg arg, uint64_t min, uint64_t max);

/* Bytes, more than 0: 8192, 8k, 64MB, 1.5GiB. Every unit is a power of 1024. */
uint64_t arg_size(struct arg arg);

/* Nanoseconds: 2s, 0.5s, 100ms, 50us, 1m. A bare number is in seconds. May be 0. */
uint64_t arg_duration(struct arg arg);

/* A share from 0 to 1: 0.2 or 20%. */
double arg_share(struct arg arg);

/* A plain decimal number from 0 to @max. */
double arg_real(struct arg arg, uint64_t max);

/* The text's index among the names that @name_at gives, up to its first NULL. */
size_t arg_choice(struct arg arg, const char *(*name_at)(size_t index));

/* Those names as "a, b, c". The next call overwrites them. */
const char *arg_choices(const char *(*name_at)(size_t index));

#endif
