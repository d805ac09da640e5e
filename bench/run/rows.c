/* rows.c - A run as a row of fields. */
#include "run/rows.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <sys/param.h>

#include "designs/design.h"
#include "kit/commit.h"
#include "kit/memory.h"
#include "kit/rounds.h"
#include "kit/team.h"
#include "workloads/workload.h"

/* Scripts may read CSV by position, so these keep their places. A new option's field comes last. */
static const char *const first_fields[] = { "workload", "threads",    "engine", "reclaim",
					    "policy",	"pool_pages", NULL };
static const char *const last_fields[] = { "file",
					   "data_pages",
					   "page_size",
					   "write_share",
					   "dependent",
					   "direct",
					   "cold",
					   "disk_latency_ns",
					   "seed",
					   "access",
					   "depth",
					   "ring",
					   "kernel_readahead",
					   "checkpoint_interval_ns",
					   "partitions",
					   "marks",
					   "no_background_threads",
					   "prefer_clean",
					   "no_sync",
					   "no_io_uring",
					   "repeats",
					   "cores",
					   "oversubscribed",
					   "engine_version",
					   "max_writers",
					   "skew",
					   NULL };

static uint64_t median_latency(const struct run *run, int percentile)
{
	double values[ROUNDS_MAX] = { 0 };

	for (unsigned i = 0; i < run->round_count; i++)
		values[i] = (double)run->rounds[i].latency_ns[percentile];
	return (uint64_t)values[median_index(values, run->round_count)];
}

static const struct run *best_rival(const struct plan *plan, const struct run *run)
{
	const struct run *best = NULL;

	if (!plan_compares(plan, "engine") && !plan_compares(plan, "reclaim"))
		return NULL;
	for (const struct run *other = plan->runs; other < plan->runs + plan->run_count; other++)
		if (other->round_count && run_has_rival(plan, run, other) &&
		    (!best || other->median->ops_per_sec > best->median->ops_per_sec))
			best = other;
	return best;
}

static double ratio(uint64_t part, uint64_t whole)
{
	return whole ? (double)part / (double)whole : NAN;
}

static void add_speed(report *rows, const struct run *run)
{
	const struct measurement *median = run->median;
	double values[ROUNDS_MAX];

	rounds_report(rows, "ops_per_sec", run_throughputs(run, values), run->round_count);
	report_reserve(rows, (const char *const[]){ "vs_best_rival", NULL });
	report_count(rows, "p50_ns", median_latency(run, P50));
	report_count(rows, "p99_ns", median_latency(run, P99));
	report_count(rows, "p999_ns", median_latency(run, P999));
	report_count(rows, "elapsed_ns", median->elapsed_ns);
	report_count(rows, "cpu_ns", median->cpu_ns);
	report_count(rows, "background_cpu_ns", median->background_cpu_ns);
}

static double efficiency(const struct run *run, const struct run *baseline)
{
	if (!baseline->round_count)
		return NAN;
	return run->median->ops_per_sec /
	       (run->settings.config.threads * baseline->median->ops_per_sec);
}

static void add_interval(report *rows, const struct run *run)
{
	double values[ROUNDS_MAX];
	double confidence = rounds_report_interval(rows, "ops_per_sec",
						   run_throughputs(run, values), run->round_count);

	report_real(rows, "ci_confidence", confidence);
}

/* After a stop, one of the two may lack the last round. */
static void add_ratio_to_rival(report *rows, const struct run *run, const struct run *rival)
{
	double own[ROUNDS_MAX], rivals[ROUNDS_MAX];

	rounds_report_ratio(rows, "vs_best_rival", run_throughputs(run, own),
			    run_throughputs(rival, rivals),
			    MIN(run->round_count, rival->round_count));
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

static void add_pool_counters(report *rows, const struct run *run)
{
	const struct pool_counters *pool = &run->median->pool;
	const lfb_stats *stats = &pool->stats;
	bool lfbuf = run->traits & ON_LFBUF;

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
	report_count_if(rows, run->traits & HAS_MARKS, "low_mark", stats->low_mark);
	report_count_if(rows, run->traits & HAS_MARKS, "high_mark", stats->high_mark);
	report_count_if(rows,
			run->traits & ON_TREE ||
				(lfbuf && run->settings.config.checkpoint_interval_ns),
			"checkpoints", pool->checkpoints);
	report_count_if(rows, pool->checkpoint_ns, "checkpoint_mean_ns",
			pool->checkpoints ? pool->checkpoint_ns / pool->checkpoints : 0);
}

/* For the caller to free. A historical design's marks are fixed, given or not. */
static char *marks_text(const struct config *config, const lfb_stats *stats)
{
	if (config->design->source)
		return must_format("%" PRIu64 ":%" PRIu64, stats->low_mark, stats->high_mark);
	return config->high_mark ? must_format("%u:%u", config->low_mark, config->high_mark)
				 : must_format("adaptive");
}

/* The options, and then those that came out otherwise than they were given. */
static void add_settings(report *rows, const struct run *run)
{
	const struct config *config = &run->settings.config;
	const struct pool_counters *pool = &run->median->pool;
	char *marks = run->traits & HAS_MARKS ? marks_text(config, &pool->stats) : NULL;
	bool lfbuf = run->traits & ON_LFBUF;

	options_report(rows, run_options, &run->settings, run->traits);
	/* The pool's size also gives a hot set its own. */
	report_count_if(rows, !config->engine->no_pool || config->workload->hot_set, "pool_pages",
			MAX(config->pool_pages, pool->pages_held));
	report_count(rows, "data_pages", config->data_pages);
	report_count(rows, "page_size", config->page_size);
	report_count_if(rows, lfbuf, "partitions", pool->partitions);
	report_count_if(rows, run->traits & HAS_WRITERS, "max_writers", pool->max_writers);
	report_text(rows, "marks", marks);
	/* The simulated disk has none. */
	report_flag_if(rows, lfbuf, "no_io_uring", config->no_io_uring || config->disk_latency_ns);
	free(marks);
}

static void add_host_fields(report *rows, const struct plan *plan, const struct run *run)
{
	const struct host *host = plan->host;

	report_flag(rows, "simulated", host->simulated);
	plan_select(plan, run);
	if (host->options)
		options_report(rows, host->options, NULL, run->traits);
}

void rows_add_settings(report *rows, const struct plan *plan, const struct run *run)
{
	add_settings(rows, run);
	report_count(rows, "repeats", run->round_count);
	report_text(rows, "commit", build_commit);
	add_host_fields(rows, plan, run);
}

/* @run as if it had only the rounds of @span. It has none if it is NULL, or did not get so far. */
static struct run part_of(const struct run *run, struct span span)
{
	if (!run || span.first >= run->round_count)
		return (struct run){ 0 };

	struct run part = *run;

	if (span.numbered) {
		part.median = part.rounds += span.first;
		part.round_count = 1;
	}
	return part;
}

static void add_row(report *rows, const struct plan *plan, const struct run *whole,
		    struct span span)
{
	const struct config *config = &whole->settings.config;
	const struct run run = part_of(whole, span), baseline = part_of(whole->baseline, span),
			 rival = part_of(best_rival(plan, whole), span);
	unsigned cores = plan->host->simulated ? config->threads : team_cores();
	char *version = config->engine->version();

	report_row(rows);
	report_reserve(rows, first_fields);
	add_speed(rows, &run);
	add_tally(rows, config, &run.median->tally);
	add_pool_counters(rows, &run);
	report_reserve(rows, last_fields);
	add_settings(rows, &run);
	report_count(rows, "repeats", whole->round_count);
	report_count_if(rows, run.traits & ON_TREE, "log_flushes",
			run.median->pool.stats.log_flushes);
	report_count(rows, "cores", cores);
	report_flag(rows, "oversubscribed", config->threads > cores);
	report_text(rows, "engine_version", version);
	report_real(rows, "efficiency", efficiency(&run, &baseline));
	add_interval(rows, &run);
	report_text(rows, "commit", build_commit);
	add_host_fields(rows, plan, &run);
	if (plan->host->add_fields)
		plan->host->add_fields(rows, run.median->host_result);
	span_report(rows, span);
	add_ratio_to_rival(rows, &run, &rival);
	free(version);
}

report *rows_of(struct plan *plan)
{
	report *rows = report_new();

	for (const struct run *run = plan->runs; run < plan->runs + plan->run_count; run++)
		for (struct span span = { 0 };
		     span_next(&span, run->round_count, plan->common.each_round);)
			add_row(rows, plan, run, span);
	return rows;
}
