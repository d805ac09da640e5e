/* summary.h - Each policy's misses over a baseline's, summed up across traces and pool sizes. */
#ifndef BENCH_REPLAY_SUMMARY_H
#define BENCH_REPLAY_SUMMARY_H

#include "kit/report.h"

/* @runs have the field misses_over_baseline. Gives a row to each policy and count of threads. */
void summary_print(const report *runs, enum report_format format);

#endif
