/* rows.c - A run as a row of fields. */
#include "run/rows.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <sys/param.h>

#include "designs/design.h"
#include "kit/memory.h"
#include "kit/team.h"
#include "workloads/workload.h"

static int by_throughput(const void *a, const void *b)
{
	double x = ((const struct measurement *)a)->ops_per_sec;
	double y = ((const struct measurement *)b)->ops_per_sec;

	return (x > y) - (x < y);
}

/* Of an even number, the slower of the middle two. */
static const struct measurement *median_round(const struct run *run)
{
	return &run->rounds[(run->round_count - 1) / 2];
}

/* The least value that half the rounds reach no higher than. */
static uint64_t median_latency(const struct run *run, int percentile)
{
	uint64_t median = UINT64_MAX;

	for (unsigned i = 0; i < run->round_count; i++) {
		uint64_t candidate = run->rounds[i].latency_ns[percentile];
		unsigned within = 0;

		for (unsigned j = 0; j < run->round_count; j++)
			within += run->rounds[j].latency_ns[percentile] <= candidate;
		if (2 * within >= run->round_count && candidate < median)
			median = candidate;
	}
	return median;
}

static const struct run *best_rival(const struct plan *plan, const struct run *run)
{
	const struct run *best = NULL;

	if (option_values(&plan->options, OPT_ENGINE) *
		    option_values(&plan->options, OPT_RECLAIM) ==
	    1)
		return NULL;

	for (const struct run *other = plan->runs; other < plan->runs + plan->run_count; other++)
		if (other->round_count && run_has_rival(run, other) &&
		    (!best || median_round(other)->ops_per_sec > median_round(best)->ops_per_sec))
			best = other;
	return best;
}

static double ratio(uint64_t part, uint64_t whole)
{
	return whole ? (double)part / (double)whole : NAN;
}

static void add_identity(report *rows, const struct config *config,
			 const struct pool_counters *pool, bool lfbuf)
{
	/* The pool's size also gives a hot set its own. */
	bool sized = !config->engine->no_pool || config->workload->hot_set;

	report_text(rows, "workload", config->workload->name);
	report_count(rows, "threads", config->threads);
	report_text(rows, "engine", config->engine->name);
	report_text(rows, "reclaim", lfbuf ? config->design->name : NULL);
	report_text(rows, "policy", lfbuf ? config->policy : NULL);
	report_count_if(rows, sized, "pool_pages", MAX(config->pool_pages, pool->pages_held));
}

static void add_speed(report *rows, const struct run *run, const struct run *rival)
{
	const struct measurement *median = median_round(run);
	double slowest = run->rounds[0].ops_per_sec,
	       fastest = run->rounds[run->round_count - 1].ops_per_sec;

	report_real(rows, "ops_per_sec", median->ops_per_sec);
	report_real(rows, "ops_per_sec_min", slowest);
	report_real(rows, "ops_per_sec_max", fastest);
	report_real(rows, "spread",
		    run->round_count > 1 ? (fastest - slowest) / median->ops_per_sec : NAN);
	report_real(rows, "vs_best_rival",
		    rival ? median->ops_per_sec / median_round(rival)->ops_per_sec : NAN);
	report_count(rows, "p50_ns", median_latency(run, P50));
	report_count(rows, "p99_ns", median_latency(run, P99));
	report_count(rows, "p999_ns", median_latency(run, P999));
	report_count(rows, "elapsed_ns", median->elapsed_ns);
	report_count(rows, "cpu_ns", median->cpu_ns);
	report_count(rows, "background_cpu_ns", median->background_cpu_ns);
}

static void add_tally(report *rows, const struct config *config, const struct tally *tally)
{
	bool counted = !config->engine->hides_misses;

	report_count(rows, "requests", tally->requests);
	report_count(rows, "updates", tally->updates);
	report_count_if(rows, counted, "misses", tally->misses);
	report_real(rows, "miss_ratio", counted ? ratio(tally->misses, tally->requests) : NAN);
	report_real(rows, "hot_hit_ratio", 1 - ratio(tally->hot_misses, tally->hot_requests));
}

static void add_pool_counters(report *rows, const struct config *config,
			      const struct pool_counters *pool, bool lfbuf)
{
	const lfb_stats *stats = &pool->stats;

	report_count_if(rows, lfbuf, "cas_retries", stats->cas_retries);
	report_count_if(rows, lfbuf, "buffers_alloc", stats->buffers_alloc);
	report_count_if(rows, lfbuf, "buffers_backend_clocksweep",
			stats->buffers_backend_clocksweep);
	report_count_if(rows, lfbuf, "buffers_touched_freelist", stats->buffers_touched_freelist);
	report_count_if(rows, lfbuf, "freelist_allocs", stats->freelist_allocs);
	report_count_if(rows, lfbuf, "evictions", stats->evictions);
	report_count_if(rows, lfbuf, "frames_swept", stats->frames_swept);
	report_count_if(rows, lfbuf, "writes",
			stats->writes_by_worker + stats->writes_by_reclaimer +
				stats->writes_by_ring + stats->writes_by_checkpoint);
	report_count_if(rows, lfbuf, "writes_by_worker", stats->writes_by_worker);
	report_count_if(rows, lfbuf, "waits",
			stats->latch_waits + stats->io_waits + stats->frame_waits);
	report_count_if(rows, option_applies(config, OPT_MARKS), "low_mark", stats->low_mark);
	report_count_if(rows, option_applies(config, OPT_MARKS), "high_mark", stats->high_mark);
	report_count_if(rows, lfbuf && config->checkpoint_interval_ns, "checkpoints",
			pool->checkpoints);
	report_count_if(rows, pool->checkpoints, "checkpoint_mean_ns",
			pool->checkpoints ? pool->checkpoint_ns / pool->checkpoints : 0);
}

static void add_work_settings(report *rows, const struct config *config)
{
	report_text(rows, "file", config->file);
	report_count(rows, "data_pages", config->data_pages);
	report_count(rows, "page_size", config->page_size);
	report_real(rows, "write_share",
		    config->workload->takes_write_share ? config->write_share : NAN);
	report_flag_if(rows, option_applies(config, OPT_DEPENDENT), "dependent", config->dependent);
	report_flag(rows, "direct", config->direct);
	report_flag(rows, "cold", config->cold);
	report_count(rows, "disk_latency_ns", config->disk_latency_ns);
	report_count(rows, "seed", config->seed);
}

/* For the caller to free. A historical design's marks are fixed, given or not. */
static char *marks_text(const struct config *config, const lfb_stats *stats)
{
	if (!option_applies(config, OPT_MARKS))
		return NULL;
	if (config->design->source)
		return must_format("%" PRIu64 ":%" PRIu64, stats->low_mark, stats->high_mark);
	return config->high_mark ? must_format("%u:%u", config->low_mark, config->high_mark)
				 : must_format("adaptive");
}

static void add_lfbuf_settings(report *rows, const struct config *config,
			       const struct pool_counters *pool, bool lfbuf)
{
	char *marks = marks_text(config, &pool->stats);

	report_text(rows, "access", !lfbuf ? NULL : config->view ? "view" : "pin");
	report_count_if(rows, lfbuf, "depth", config->depth);
	report_flag_if(rows, option_applies(config, OPT_RING), "ring", config->ring);
	report_flag_if(rows, option_applies(config, OPT_KERNEL_READAHEAD), "kernel_readahead",
		       config->kernel_readahead);
	report_count_if(rows, lfbuf, "checkpoint_interval_ns", config->checkpoint_interval_ns);
	report_count_if(rows, lfbuf, "partitions", pool->partitions);
	report_text(rows, "marks", marks);
	report_flag_if(rows, lfbuf, "no_background_threads", config->no_background_threads);
	report_flag_if(rows, lfbuf, "prefer_clean", config->prefer_clean);
	report_flag_if(rows, lfbuf, "no_sync", config->no_sync);
	/* The simulated disk has none. */
	report_flag_if(rows, lfbuf, "no_io_uring", config->no_io_uring || config->disk_latency_ns);
	free(marks);
}

static void add_row(report *rows, const struct plan *plan, const struct run *run)
{
	const struct config *config = &run->config;
	const struct pool_counters *pool = &median_round(run)->pool;
	bool lfbuf = config->engine == &lfbuf_engine;
	char *version = config->engine->version();

	report_row(rows);
	add_identity(rows, config, pool, lfbuf);
	add_speed(rows, run, best_rival(plan, run));
	add_tally(rows, config, &median_round(run)->tally);
	add_pool_counters(rows, config, pool, lfbuf);
	add_work_settings(rows, config);
	add_lfbuf_settings(rows, config, pool, lfbuf);
	report_count(rows, "repeats", run->round_count);
	report_count(rows, "cores", team_cores());
	report_flag(rows, "oversubscribed", config->threads > team_cores());
	report_text(rows, "engine_version", version);
	report_count_if(rows, option_applies(config, OPT_MAX_WRITERS), "max_writers",
			pool->max_writers);
	free(version);
}

report *rows_of(struct plan *plan)
{
	report *rows = report_new();

	for (size_t i = 0; i < plan->run_count; i++)
		qsort(plan->runs[i].rounds, plan->runs[i].round_count, sizeof(struct measurement),
		      by_throughput);
	for (size_t i = 0; i < plan->run_count; i++)
		if (plan->runs[i].round_count)
			add_row(rows, plan, &plan->runs[i]);
	return rows;
}
