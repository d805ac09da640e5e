/*
 * repeat.h - Ends a failed run with the command that repeats it.
 *
 * The command is made from the program's own arguments, so it cannot omit one.
 */
#ifndef STRESS_HARNESS_REPEAT_H
#define STRESS_HARNESS_REPEAT_H

#include <stdint.h>

/* flags_parse() calls these: the first before the arguments are parsed, which reorders them. */
void repeat_remember(int argc, char **argv);
void repeat_on_failure(uint64_t seed);

/* Gives the flags that narrow the run to the part now under way, for a second command. */
void repeat_part(const char *format, ...) __attribute__((format(printf, 1, 2)));
/* What follows belongs to no part. */
void repeat_no_part(void);

#endif
