/* rounds.h - Interleaved rounds of a small benchmark: their options, and their median. */
#ifndef KIT_ROUNDS_H
#define KIT_ROUNDS_H

#include <argp.h>

#include "kit/report.h"

enum { ROUNDS_MAX = 1000 };

struct rounds {
	unsigned count;
	uint64_t duration_ns;
	enum report_format format;
};

/* A command's children: --duration, --repeat and --output. Their input is a struct rounds. */
extern const struct argp_child rounds_argp[];

/* Sorts @values, and adds their median as @field, then FIELD_min, FIELD_max, spread and repeats. */
void rounds_report(const struct rounds *rounds, report *rows, const char *field, double *values);

#endif
