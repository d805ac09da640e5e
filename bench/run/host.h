/*
 * host.h - The command "run", for any program to offer.
 *
 * All but the name may be NULL or false. Hooks run on the thread that called run_main(), and
 * find the host's options set to the values of the run in hand, so those may sweep too.
 */
#ifndef BENCH_RUN_HOST_H
#define BENCH_RUN_HOST_H

#include "kit/options.h"
#include "workloads/config.h"

struct plan;

struct host {
	const char *name; /* "lfb-bench", for titles and examples. */
	/* Rows, tables and plots say so, and each thread has a core. */
	bool simulated;
	const char *duration; /* The default of --duration. */
	/* Where efficiency lacks a run on one thread, make one, and do not print it. */
	bool adds_baseline;
	/* More options, with OPTION_IN(). Those that have a column get a field. */
	const struct option_spec *options;

	/* The reason for a usage error, or NULL. */
	const char *(*refuses)(const struct config *config);
	/* Before the engine opens, and after it has closed or failed to open. */
	void (*begin_trial)(const struct config *config);
	void (*end_trial)(void);
	/* Around the measured phase. The result stays in the measurement, and ends in free(). */
	void (*begin_measuring)(void);
	void *(*end_measuring)(const struct config *config, void *cache);

	/* Ends a row, given the result of its median round. */
	void (*add_fields)(report *rows, void *result);
	/* More columns, up to one with no field. They take the place of lfbuf's counters. */
	const struct report_column *columns;
	/* Replaces results_print(). Called only if the first run has a finished round. */
	bool (*print)(struct plan *plan);
};

/* As a command's main(). */
int run_main(int argc, char **argv, const struct host *host);

#endif
