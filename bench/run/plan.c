/* plan.c - Multiplies the options into runs, and refuses those that make no sense. */
#include "run/plan.h"

#include <err.h>
#include <inttypes.h>
#include <stdlib.h>
#include <sys/param.h>
#include <sys/stat.h>
#include <unistd.h>

#include "designs/design.h"
#include "kit/memory.h"
#include "workloads/workload.h"

#define DEFAULT_DATA_SIZE (256 << 20)
#define DEFAULT_DURATION_NS 2000000000
#define DEFAULT_WRITE_SHARE 0.2

enum { MAX_RUNS = 10000 };

static void size_data(const struct argp_state *state, struct plan *plan)
{
	struct config *common = &plan->options.common;
	uint64_t size = plan->options.data_size;

	if (common->file && size)
		usage_error(state, "--data-size is for a scratch file; --file is read whole");
	if (common->file && !data_open(&plan->data, common->page_size, common->file))
		exit(EXIT_FAILURE);
	common->data_pages = common->file ? data_pages(&plan->data)
					  : (size ? size : DEFAULT_DATA_SIZE) / common->page_size;
	if (common->data_pages == 0)
		usage_error(state, "--data-size is less than one page of %zu bytes",
			    common->page_size);
	if (common->data_pages > KEY_MAX_PAGES)
		usage_error(state,
			    "the data has more than %" PRIu64 " pages; use a larger --page-size",
			    KEY_MAX_PAGES);
}

static void protect_file(const struct argp_state *state, const struct options *options)
{
	struct stat file, plot;

	if (options->common.file && options->plot_path && stat(options->common.file, &file) == 0 &&
	    stat(options->plot_path, &plot) == 0 && file.st_dev == plot.st_dev &&
	    file.st_ino == plot.st_ino)
		usage_error(state, "--plot would overwrite --file");
}

/* Counts like an odometer; false after the last point of the grid. */
static bool advance(const struct options *options, uint8_t *position)
{
	for (int axis = AXES - 1; axis >= 0; axis--) {
		if (++position[axis] < option_values(options, (enum option_id)axis))
			return true;
		position[axis] = 0;
	}
	return false;
}

/* True if it differs from an earlier run only in an axis that has no say in it. */
static bool is_repeat(const struct run *run)
{
	for (enum option_id axis = 0; axis < AXES; axis++)
		if (run->position[axis] && !option_applies(&run->config, axis))
			return true;
	return false;
}

static void add_runs(const struct argp_state *state, struct plan *plan)
{
	const struct options *options = &plan->options;
	struct run run = { 0 };
	size_t points = 0;

	do {
		if (points++ == MAX_RUNS)
			usage_error(state, "the lists multiply to more than %d runs", MAX_RUNS);
		run.config = options->common;
		for (enum option_id axis = 0; axis < AXES; axis++)
			option_apply(state, options, axis, run.position[axis], &run.config);
		if (is_repeat(&run))
			continue;
		plan->runs = must(reallocarray(plan->runs, plan->run_count + 1, sizeof(run)));
		plan->runs[plan->run_count++] = run;
	} while (advance(options, run.position));
}

/* One default for all runs, so that they stay comparable. */
static double default_write_share(const struct plan *plan)
{
	for (size_t i = 0; i < plan->run_count; i++) {
		const struct config *config = &plan->runs[i].config;

		if (config->file || config->depth || !config->engine->writes)
			return 0;
	}
	return DEFAULT_WRITE_SHARE;
}

/* The historical designs are built around the clock, so all runs beside them use it too. */
static void default_to_clock(struct plan *plan)
{
	bool historical = false;

	for (size_t i = 0; i < plan->run_count; i++)
		historical |= plan->runs[i].config.design != design_at(0);
	for (size_t i = 0; historical && i < plan->run_count; i++)
		plan->runs[i].config.policy = "clock";
}

static void complete(struct config *config, double write_share)
{
	if (!config->workload->takes_write_share)
		config->write_share = 0;
	else if (config->write_share < 0)
		config->write_share = write_share;
	if (!config->duration_ns && !config->requests)
		config->duration_ns = DEFAULT_DURATION_NS;
	if (config->workload->appends &&
	    (!config->requests || config->requests > config->data_pages))
		config->requests = config->data_pages;
}

static const char *conflict_in_lfbuf(const struct config *config, bool writes)
{
	if (config->depth && (writes || config->workload->hot_set))
		return "--depth is for plain reads, without updates or a hot set";
	if (config->depth && config->dependent)
		return "--depth cannot read ahead of --dependent keys";
	if (config->view && (config->depth || config->workload->bulk))
		return "--access view cannot use a stream or a ring";
	return NULL;
}

/* Why the run cannot be done, or NULL. */
static const char *conflict_in(const struct config *config)
{
	bool writes = config->write_share > 0 || config->workload->always_writes;

	if (writes && config->file)
		return "--file is only ever read, and this run would write";
	if (writes && !config->engine->writes)
		return "this engine only reads, and this run would write";
	if (config->data_pages < config->workload->min_pages)
		return "the data has too few pages for this workload";
	if (config->engine->own_reads && (config->direct || config->disk_latency_ns))
		return "this engine has no --direct or --disk-latency";
	return config->engine == &lfbuf_engine ? conflict_in_lfbuf(config, writes) : NULL;
}

/* The kernel would grant the memory and kill the run later. lfbuf touches only what it fills. */
static void check_memory(const struct config *config)
{
	uint64_t machine = (uint64_t)sysconf(_SC_PHYS_PAGES) * (uint64_t)sysconf(_SC_PAGESIZE);
	uint64_t pages = config->engine == &lfbuf_engine
				 ? MIN(config->pool_pages, config->data_pages)
				 : config->pool_pages;

	if (pages * config->page_size > machine)
		errx(EXIT_FAILURE,
		     "--pool-size: %s would need %" PRIu64
		     " MB of memory, and this machine has %" PRIu64 " MB",
		     config->engine->name, pages * config->page_size >> 20, machine >> 20);
}

static void make_plan(const struct argp_state *state, struct plan *plan)
{
	protect_file(state, &plan->options);
	size_data(state, plan);
	add_runs(state, plan);
	if (!plan->options.axes[OPT_POLICY].count)
		default_to_clock(plan);

	double write_share = default_write_share(plan);

	for (size_t i = 0; i < plan->run_count; i++) {
		struct config *config = &plan->runs[i].config;

		complete(config, write_share);
		if (conflict_in(config))
			usage_error(state, "%s on %s: %s", config->workload->name,
				    config->engine->name, conflict_in(config));
		check_memory(config);
	}
}

static error_t parse_option(int key, char *arg, struct argp_state *state)
{
	struct plan *plan = state->input;

	if (key == ARGP_KEY_INIT)
		state->child_inputs[0] = &plan->options;
	else if (key == ARGP_KEY_ARG)
		usage_error(state, "unexpected argument '%s'", arg);
	else if (key == ARGP_KEY_END)
		make_plan(state, plan);
	else
		return ARGP_ERR_UNKNOWN;
	return 0;
}

void plan_from_arguments(struct plan *plan, int argc, char **argv)
{
	static const struct argp_child children[] = { { .argp = &options_argp }, { 0 } };
	static const struct argp argp = {
		.parser = parse_option,
		.children = children,
		.doc = "Measure threads that read and update the pages of a real file through a "
		       "cache. "
		       "Each list multiplies the runs. Defaults are in parentheses.\v"
		       "Workloads:\n"
		       "  uniform      every page is as likely as any other\n"
		       "  zipf         popularity falls as 1/rank^0.99\n"
		       "  hot          one page\n"
		       "  select-only  pgbench -S: three index pages, then a table page\n"
		       "  tpcb         pgbench's default transaction: 11 pages, 4 of them updated\n"
		       "  scan         the file in order, shared among the threads\n"
		       "  scan-mix     a scan, with every fifth read in a hot set of half the "
		       "pool\n"
		       "  append       extend an empty file a page at a time, up to --data-size\n"
		       "\n"
		       "Examples:\n"
		       "  lfb-bench run\n"
		       "  lfb-bench run --engine lfbuf,rocksdb-hcc --threads 2 --repeat 5\n"
		       "  lfb-bench run --file my.db --workload zipf --pool-size 64MB,1GB\n"
		       "  lfb-bench run --disk-latency 200us --prefer-clean=off,on --output csv",
	};

	argp_parse(&argp, argc, argv, 0, NULL, plan);
	for (size_t i = 0; i < plan->run_count; i++)
		plan->runs[i].rounds =
			must_calloc(plan->options.repeats, sizeof(struct measurement));
}

void plan_free(struct plan *plan)
{
	for (size_t i = 0; i < plan->run_count; i++)
		free(plan->runs[i].rounds);
	free(plan->runs);
	data_close(&plan->data);
}

bool run_has_rival(const struct run *run, const struct run *other)
{
	if (other->config.engine == &floor_engine ||
	    (other->config.engine == &lfbuf_engine && other->config.design == design_at(0)))
		return false;
	for (enum option_id axis = 0; axis < OPT_RECLAIM; axis++)
		if (axis != OPT_ENGINE && run->position[axis] != other->position[axis] &&
		    option_applies(&run->config, axis) && option_applies(&other->config, axis))
			return false;
	return true;
}
