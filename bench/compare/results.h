/* results.h - The verdicts, as rows and as a table; docs/compare.md defines each field. */
#ifndef BENCH_COMPARE_RESULTS_H
#define BENCH_COMPARE_RESULTS_H

#include "compare/build.h"
#include "compare/options.h"

void comparison_print(const struct comparison *comparison, const struct build builds[BUILDS]);

#endif
