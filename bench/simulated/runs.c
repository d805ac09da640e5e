/* runs.c - "lfb-sim run" and "lfb-sim lines": lfb-bench's runs, each inside a simulation. */
#include <math.h>
#include <stdio.h>
#include <string.h>

#include "engines/lfbuf_client.h"
#include "kit/memory.h"
#include "kit/policy.h"
#include "kit/team.h"
#include "run/host.h"
#include "run/plan.h"
#include "run/results.h"
#include "run/rows.h"
#include "sim/sim.h"
#include "simulated/hot_lines.h"
#include "simulated/profile.h"

#define LEAST_SHARE 0.0005

static const char *machine_name;
static unsigned nodes;
static struct sim_machine machine;
static uint64_t measuring_since_ns;

static const struct option_spec machine_options[] = {
	{ .help = "The machine, which has a core for each thread:" },
	{ "machine", "NAME,..", "A profile: " LFB_MACHINE_NAMES ", or a file", OPTION_TEXT,
	  OPTION_IN(machine_name), .preset = "xeon", .sweep = SWEEP_WORK, .shown = SHOWN_ALWAYS,
	  .column = { "machine", .setting = true } },
	{ "nodes", "N,..", "NUMA nodes, among which the cores are dealt (0: the profile's)",
	  OPTION_COUNT, OPTION_IN(nodes), .max = SIM_MAX_NODES, .sweep = SWEEP_WORK,
	  .shown = SHOWN_IF_GIVEN, .column = { "nodes", .setting = true } },
	{ 0 },
};

static const char *refuses(const struct config *config)
{
	profile_load(machine_name);
	if (!config->engine->is_lfbuf)
		return "only lfbuf is compiled for the simulator";
	if (policy_is_path(config->policy))
		return "a shared object is not compiled for the simulator, and would seem free; "
		       "give it to lfb-bench, or build the policy in";
	if (config->direct || config->cold)
		return "the simulator has no disk; give --disk-latency in place of --direct or "
		       "--cold";
	if (config->duration_ns > 1000 * UINT64_C(1000000000) ||
	    config->disk_latency_ns > 1000000000)
		return "the simulator allows a duration of 1000s, and a disk latency of 1s";
	return config->threads > SIM_MAX_CORES ? "the simulator has at most 256 cores" : NULL;
}

static void begin_trial(const struct config *config)
{
	machine = profile_load(machine_name);
	machine.nodes = nodes ? nodes : machine.nodes;
	sim_begin(&machine, config->threads, config->seed);
}

static void begin_measuring(void)
{
	measuring_since_ns = team_clock_ns();
	sim_waits_start();
}

static void *end_measuring(const struct config *config, void *cache)
{
	const struct lfbuf_cache *lfbuf = cache;

	return hot_lines_take(lfbuf->pool, lfbuf->file,
			      (double)(team_clock_ns() - measuring_since_ns) * config->threads);
}

static void add_fields(report *rows, void *result)
{
	const struct hot_lines *hot = result;
	const struct hot_line *top = hot->lines;

	report_count(rows, "nodes", nodes ? nodes : (uint64_t)profile_load(machine_name).nodes);
	report_flag(rows, "no_io_uring", true);
	report_real(rows, "contended_share", hot->share);
	report_real(rows, "hot_line_share", top->share > 0 ? top->share : NAN);
	report_text(rows, "hot_line", top->share > 0 ? top->name : NULL);
	report_text(rows, "hot_line_source", top->share > 0 ? top->sources->name : NULL);
}

static const struct host host = {
	.name = "lfb-sim",
	.simulated = true,
	.duration = "4ms",
	.adds_baseline = true,
	.options = machine_options,
	.refuses = refuses,
	.begin_trial = begin_trial,
	.end_trial = sim_end,
	.begin_measuring = begin_measuring,
	.end_measuring = end_measuring,
	.add_fields = add_fields,
	.columns = (const struct report_column[]){ { "hot_line_share", "waiting", .percent = true },
						   { "hot_line", .heading = "for" },
						   { 0 } },
};

static int run(int argc, char **argv)
{
	return run_main(argc, argv, &host);
}

const struct command sim_run_command = { "run", run,
					 "As lfb-bench run, on virtual cores and in virtual time" };

/* ---- The same runs, reported by cache line ---- */

static void add_source(report *rows, const struct plan *plan, const struct run *run,
		       const struct hot_line *line, const struct hot_source *source)
{
	const struct hot_lines *hot = run->median->host_result;
	/* A table says each line once. */
	bool repeated = plan->format == REPORT_TABLE && source != line->sources;

	report_row(rows);
	report_count(rows, "rank", (uint64_t)(line - hot->lines) + 1);
	report_text(rows, "line", repeated ? "" : line->name);
	report_real(rows, "line_share", repeated ? NAN : line->share);
	report_text(rows, "source", source->name);
	report_real(rows, "share", source->share);
	report_count(rows, "transfers", source->transfers);
	rows_add_settings(rows, plan, run);
}

static bool print_lines(struct plan *plan)
{
	static const struct report_column figures[] = {
		{ "threads", .setting = true },
		{ .field = "line" },
		{ "line_share", "all", .decimals = 1, .percent = true },
		{ .field = "source" },
		{ "share", "here", .decimals = 1, .percent = true },
		{ 0 },
	};
	struct report_column columns[OPTIONS_MAX + COUNT_OF(figures) + 1];
	report *rows = report_new();
	bool any = false;

	for (const struct run *run = plan->runs; run < plan->runs + plan->run_count; run++) {
		const struct hot_lines *hot = run->round_count ? run->median->host_result : NULL;

		for (size_t i = 0; hot && i < HOT_LINES; i++)
			for (size_t j = 0; j < HOT_SOURCES; j++)
				if (hot->lines[i].sources[j].share >= LEAST_SHARE) {
					add_source(rows, plan, run, &hot->lines[i],
						   &hot->lines[i].sources[j]);
					any = true;
				}
	}
	memcpy(results_setting_columns(plan, columns), figures, sizeof(figures));
	if (any || plan->format == REPORT_JSON)
		report_print(rows, plan->format, columns);
	if (plan->format == REPORT_TABLE)
		puts(any ? "\nShares are of all cores' simulated time, spent waiting for that "
			   "cache line."
			 : "No cache line takes 0.05% of the simulated time.");
	report_free(rows);
	return true;
}

static int lines(int argc, char **argv)
{
	struct host by_line = host;

	by_line.adds_baseline = false;
	by_line.print = print_lines;
	return run_main(argc, argv, &by_line);
}

const struct command lines_command = {
	"lines", lines, "The same runs: the cache lines that cores wait for, by source"
};
