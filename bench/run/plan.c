/* plan.c - Multiplies the options into runs, and refuses those that make no sense. */
#include "run/plan.h"

#include <err.h>
#include <inttypes.h>
#include <stdlib.h>
#include <sys/param.h>
#include <sys/stat.h>
#include <unistd.h>

#include "btree/btree.h"
#include "designs/design.h"
#include "kit/memory.h"
#include "kit/rounds.h"
#include "workloads/workload.h"

#define DEFAULT_WRITE_SHARE 0.2
#define DEFAULT_WORK_WRITE_SHARE 0.01

enum { MAX_RUNS = 10000 };

static void size_data(struct plan *plan)
{
	struct config *common = &plan->common.config;

	if (common->file && options_find(&plan->options, "data-size")->given)
		usage_error("--data-size is for a scratch file; --file is read whole");
	if (common->file && !data_open(&plan->data, common->page_size, common->file))
		exit(EXIT_FAILURE);
	common->data_pages =
		common->file ? data_pages(&plan->data) : plan->common.data_size / common->page_size;
	if (common->data_pages == 0)
		usage_error("--data-size is less than one page of %zu bytes", common->page_size);
	if (common->data_pages > KEY_MAX_PAGES)
		usage_error("the data has more than %" PRIu64 " pages; use a larger --page-size",
			    KEY_MAX_PAGES);
}

static void protect_file(const struct settings *common)
{
	struct stat file, plot;

	if (common->config.file && common->plot_path && stat(common->config.file, &file) == 0 &&
	    stat(common->plot_path, &plot) == 0 && file.st_dev == plot.st_dev &&
	    file.st_ino == plot.st_ino)
		usage_error("--plot would overwrite --file");
}

static void add_run(struct plan *plan, size_t point)
{
	options_select(&plan->options, point);

	struct run run = { plan->common, .point = point };
	struct config *config = &run.settings.config;

	config->workload = workload_at(run.settings.workload);
	config->design = design_at(run.settings.design);
	config->engine = engine_at(run.settings.engine);
	if (!config->engine)
		usage_error("--engine: this build lacks %s; install its library and build again",
			    engine_name(run.settings.engine));
	if (config->workload->on_tree && config->engine->is_lfbuf)
		config->engine = &tree_engine;
	run.traits = traits_of(config);
	if (!options_repeats(&plan->options, point, run.traits))
		plan->runs[plan->run_count++] = run;
}

/* One default for all runs, so that they stay comparable. */
static double default_write_share(const struct plan *plan, bool default_work)
{
	for (size_t i = 0; i < plan->run_count; i++) {
		const struct config *config = &plan->runs[i].settings.config;

		if (config->file || config->depth || !config->engine->writes)
			return 0;
	}
	return default_work ? DEFAULT_WORK_WRITE_SHARE : DEFAULT_WRITE_SHARE;
}

/* The historical designs are built around the clock, so all runs beside them use it too. */
static void default_to_clock(struct plan *plan)
{
	bool historical = false;

	for (size_t i = 0; i < plan->run_count; i++)
		historical |= plan->runs[i].settings.config.design != design_at(0);
	for (size_t i = 0; historical && i < plan->run_count; i++)
		plan->runs[i].settings.config.policy = "clock";
}

static void complete(struct config *config, double write_share)
{
	if (!config->workload->takes_write_share)
		config->write_share = 0;
	else if (config->write_share < 0)
		config->write_share = write_share;
	if (config->workload->on_tree)
		config->checkpoint_interval_ns = 0; /* The tree takes its own. */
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
	if (config->depth && config->rate)
		return "--depth would read pages before --rate makes them due";
	if (config->view && (config->depth || config->workload->bulk))
		return "--access view cannot use a stream or a ring";
	return NULL;
}

static const char *conflict_in_tree(const struct config *config)
{
	if (!config->engine->is_lfbuf || config->design != design_at(0))
		return "the B+tree runs only on lfbuf, with its own --reclaim";
	if (config->file)
		return "the B+tree makes its own files, and takes no --file";
	if (config->log_bytes / config->page_size < BTREE_LEAST_LOG_PAGES)
		return "--log-size is less than 32 pages";
	return NULL;
}

static const char *conflict_in_no_copy(const struct config *config)
{
	if (!config->engine->is_lfbuf)
		return "only lfbuf has --no-copy";
	if (config->file || config->workload->on_tree || config->workload->appends)
		return "--no-copy needs a scratch file of fixed length, whose pages hold nothing "
		       "but a stamp";
	if (config->direct)
		return "--no-copy makes no system call, so it has no --direct";
	return NULL;
}

/* Why the run cannot be done, or NULL. */
static const char *conflict_in(const struct config *config)
{
	bool writes = config->write_share > 0 || config->workload->always_writes;

	if (config->no_copy && conflict_in_no_copy(config))
		return conflict_in_no_copy(config);
	if (config->workload->on_tree)
		return conflict_in_tree(config);
	if (writes && config->file)
		return "--file is only ever read, and this run would write";
	if (writes && !config->engine->writes)
		return "this engine only reads, and this run would write";
	if (config->data_pages < config->workload->min_pages)
		return "the data has too few pages for this workload";
	if (config->engine->own_reads && (config->direct || config->disk_latency_ns))
		return "this engine has no --direct or --disk-latency";
	return config->engine->is_lfbuf ? conflict_in_lfbuf(config, writes) : NULL;
}

/* The kernel would grant the memory and kill the run later. lfbuf touches only what it fills. */
static void check_memory(const struct config *config)
{
	uint64_t machine = (uint64_t)sysconf(_SC_PHYS_PAGES) * (uint64_t)sysconf(_SC_PAGESIZE);
	uint64_t pages = config->engine->is_lfbuf ? MIN(config->pool_pages, config->data_pages)
						  : config->pool_pages;

	if (pages * config->page_size > machine)
		errx(EXIT_FAILURE,
		     "--pool-size: %s would need %" PRIu64
		     " MB of memory, and this machine has %" PRIu64 " MB",
		     config->engine->name, pages * config->page_size >> 20, machine >> 20);
}

/* Equal for runs that differ only in their threads. */
static size_t series_of(const struct plan *plan, const struct run *run)
{
	const struct option_state *threads = options_find(&plan->options, "threads");

	return run->point - option_position(threads, run->point) * threads->stride;
}

static struct run *end_of_runs(const struct plan *plan)
{
	return plan->runs + plan->run_count + plan->hidden_count;
}

static const struct run *find_baseline(struct plan *plan, const struct run *run)
{
	struct run *other = plan->runs;

	/* More threads are offered no more load, so an open loop has no efficiency. */
	if (run->settings.config.rate)
		return NULL;
	if (run->settings.config.threads == 1)
		return run;
	for (; other < end_of_runs(plan); other++)
		if (other->settings.config.threads == 1 &&
		    series_of(plan, other) == series_of(plan, run))
			return other;
	if (!plan->host->adds_baseline)
		return NULL;
	*other = *run;
	other->settings.config.threads = 1;
	plan->hidden_count++;
	return other;
}

static void check_run(const struct plan *plan, const struct run *run)
{
	const struct config *config = &run->settings.config;
	const char *reason = conflict_in(config);

	plan_select(plan, run);
	if (!reason && plan->host->refuses)
		reason = plan->host->refuses(config);
	if (reason)
		usage_error("%s on %s: %s", config->workload->name, config->engine->name, reason);
	check_memory(config);
}

static void parse_options(struct plan *plan, int argc, char **argv)
{
	const struct host *host = plan->host;

	plan->options.doc = run_doc(host->name);
	plan->common.config.write_share = -1;
	options_add(&plan->options, run_options, &plan->common);
	options_add(&plan->options, run_result_options, &plan->common);
	options_add(&plan->options, output_options, &plan->format);
	if (host->options)
		options_add(&plan->options, host->options, NULL);
	if (host->duration)
		options_preset(&plan->options, "duration", host->duration);
	options_parse(&plan->options, argc, argv);
	if (plan->options.points > MAX_RUNS)
		usage_error("the lists multiply to more than %d runs", MAX_RUNS);
	if (plan->common.config.requests && !options_find(&plan->options, "duration")->given)
		plan->common.config.duration_ns = 0;
}

static void check_results(const struct plan *plan)
{
	const struct config *config = &plan->common.config;

	if (plan->host->print && (config->series_ns || plan->common.each_round))
		usage_error("this command has no --series or --each-round; use run");
	if (config->series_ns && config->duration_ns / config->series_ns > SERIES_MAX_SAMPLES)
		usage_error("--series would cut --duration into more than %d intervals",
			    SERIES_MAX_SAMPLES);
}

void plan_from_arguments(struct plan *plan, const struct host *host, int argc, char **argv)
{
	plan->host = host;
	parse_options(plan, argc, argv);

	bool default_work = run_choose_default_work(&plan->options);

	check_results(plan);
	protect_file(&plan->common);
	size_data(plan);
	/* Each run may bring a baseline. */
	plan->runs = must_calloc(2 * plan->options.points, sizeof(struct run));
	for (size_t point = 0; point < plan->options.points; point++)
		add_run(plan, point);
	if (!options_find(&plan->options, "policy")->given)
		default_to_clock(plan);

	double write_share = default_write_share(plan, default_work);

	for (struct run *run = plan->runs; run < plan->runs + plan->run_count; run++) {
		complete(&run->settings.config, write_share);
		check_run(plan, run);
		run->baseline = find_baseline(plan, run);
	}
	for (struct run *run = plan->runs; run < end_of_runs(plan); run++)
		run->rounds = must_calloc(plan->common.repeats, sizeof(struct measurement));
}

void plan_select(const struct plan *plan, const struct run *run)
{
	options_select(&plan->options, run->point);
}

const double *run_throughputs(const struct run *run, double *values)
{
	for (unsigned i = 0; i < run->round_count; i++)
		values[i] = run->rounds[i].ops_per_sec;
	return values;
}

void plan_find_medians(struct plan *plan)
{
	double values[ROUNDS_MAX];

	for (struct run *run = plan->runs; run < end_of_runs(plan); run++)
		run->median =
			&run->rounds[median_index(run_throughputs(run, values), run->round_count)];
}

void plan_free(struct plan *plan)
{
	for (struct run *run = plan->runs; run < end_of_runs(plan); run++) {
		for (unsigned i = 0; i < plan->common.repeats; i++) {
			free(run->rounds[i].host_result);
			free(run->rounds[i].series.at);
		}
		free(run->rounds);
		if (run->settings.config.engine->remove_files)
			run->settings.config.engine->remove_files();
	}
	free(plan->runs);
	free((char *)plan->options.doc);
	data_close(&plan->data);
}

bool run_has_rival(const struct plan *plan, const struct run *run, const struct run *other)
{
	const struct config *config = &other->settings.config;

	if (config->engine == &floor_engine ||
	    (config->engine->is_lfbuf && config->design == design_at(0)))
		return false;
	for (size_t i = 0; i < plan->options.count; i++) {
		const struct option_state *option = &plan->options.at[i];

		if (option->spec->sweep != SWEEP_ENGINE && option->spec->sweep != SWEEP_DESIGN &&
		    option_position(option, run->point) != option_position(option, other->point) &&
		    option_applies(option->spec, run->traits & other->traits))
			return false;
	}
	return true;
}

bool plan_compares(const struct plan *plan, const char *option)
{
	return options_find(&plan->options, option)->count > 1;
}
