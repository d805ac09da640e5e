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
#include "run/causes.h"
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
					   "commit_every",
					   "log_bytes",
					   "full_checkpoints",
					   "no_double_write",
					   "log_flushes",
					   "efficiency",
					   "ops_per_sec_ci_low",
					   "ops_per_sec_ci_high",
					   "ci_confidence",
					   "commit",
					   "simulated",
					   NULL };

static uint64_t median_latency(const struct run *run, int figure)
{
	double values[ROUNDS_MAX] = { 0 };

	for (unsigned i = 0; i < run->round_count; i++)
		values[i] = (double)run->rounds[i].latency_ns[figure];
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

static void add_confidence(report *rows, const struct run *run)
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

static void add_load(report *rows, const struct run *run)
{
	bool open = run->settings.config.rate;

	report_count(rows, "max_ns", median_latency(run, LONGEST));
	report_count_if(rows, open, "service_p50_ns", median_latency(run, SERVICE_P50));
	report_count_if(rows, open, "service_p99_ns", median_latency(run, SERVICE_P99));
	report_count_if(rows, open, "backlog", run->median->backlog);
}

static void add_fairness(report *rows, const struct measurement *measurement)
{
	report_real(rows, "fairness", measurement->fairness);
	report_real(rows, "least_share", measurement->least_share);
	report_real(rows, "most_share", measurement->most_share);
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

static void add_pool_counters(report *rows, const struct run *run, const lfb_stats *stats)
{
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
}

static void add_checkpoints(report *rows, const struct run *run)
{
	const struct pool_counters *pool = &run->median->pool;
	bool lfbuf = run->traits & ON_LFBUF;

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
	report_count_if(rows, config->rate, "rate", config->rate);
	report_count(rows, "data_pages", config->data_pages);
	report_count(rows, "page_size", config->page_size);
	report_count_if(rows, lfbuf, "partitions", pool->partitions);
	report_count_if(rows, run->traits & HAS_WRITERS, "max_writers", pool->max_writers);
	report_text(rows, "marks", marks);
	/* Storage of our own has none. */
	report_flag_if(rows, lfbuf, "no_io_uring",
		       config->no_io_uring || !(run->traits & ON_REAL_DISK));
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

/* @run as if it had only the rounds of @span. */
static struct run part_of(const struct run *run, struct span span)
{
	struct run part = *run;

	if (span.numbered) {
		part.median = part.rounds += span.first;
		part.round_count = 1;
	}
	return part;
}

/* Likewise for a run to compare with. It has no rounds if it is NULL, or did not get so far. */
static struct run part_if_any(const struct run *run, struct span span)
{
	return run && span.first < run->round_count ? part_of(run, span) : (struct run){ 0 };
}

static void add_row(report *rows, const struct plan *plan, const struct run *whole,
		    struct span span)
{
	const struct config *config = &whole->settings.config;
	const struct run run = part_of(whole, span), baseline = part_if_any(whole->baseline, span),
			 rival = part_if_any(best_rival(plan, whole), span);
	unsigned cores = plan->host->simulated ? config->threads : team_cores();
	char *version = config->engine->version();

	report_row(rows);
	report_reserve(rows, first_fields);
	add_speed(rows, &run);
	add_tally(rows, config, &run.median->tally);
	add_pool_counters(rows, &run, &run.median->pool.stats);
	add_checkpoints(rows, &run);
	report_reserve(rows, last_fields);
	add_settings(rows, &run);
	report_count(rows, "repeats", whole->round_count);
	report_count_if(rows, run.traits & ON_TREE, "log_flushes",
			run.median->pool.stats.log_flushes);
	report_count(rows, "cores", cores);
	report_flag(rows, "oversubscribed", config->threads > cores);
	report_text(rows, "engine_version", version);
	report_real(rows, "efficiency", efficiency(&run, &baseline));
	add_confidence(rows, &run);
	report_text(rows, "commit", build_commit);
	add_host_fields(rows, plan, &run);
	if (plan->host->add_fields)
		plan->host->add_fields(rows, run.median->host_result);
	span_report(rows, span);
	add_ratio_to_rival(rows, &run, &rival);
	add_load(rows, &run);
	add_fairness(rows, run.median);
	causes_report(rows, run.traits & ON_LFBUF ? &run.median->pool.stats : NULL);
	free(version);
}

static void add_interval_row(report *rows, const struct plan *plan, const struct run *run,
			     size_t index)
{
	const struct series *series = &run->median->series;
	const struct sample interval = series_interval(series, index);
	const struct tally *tally = &interval.tally;
	bool counted = !run->settings.config.engine->hides_misses, lfbuf = run->traits & ON_LFBUF;

	report_row(rows);
	report_reserve(rows, first_fields);
	report_count(rows, "time_ns", series->at[index].time_ns);
	report_count(rows, "interval_ns", interval.time_ns);
	report_real(rows, "ops_per_sec", 1e9 * ratio(tally->requests, interval.time_ns));
	report_count(rows, "requests", tally->requests);
	report_count_if(rows, counted, "misses", tally->misses);
	report_real(rows, "miss_ratio", counted ? ratio(tally->misses, tally->requests) : NAN);
	add_pool_counters(rows, run, &interval.stats);
	report_count_if(rows, lfbuf, "freelist_depth", interval.stats.freelist_depth);
	report_count_if(rows, lfbuf, "dirty_pages", interval.stats.dirty_pages);
	causes_report(rows, lfbuf ? &interval.stats : NULL);
	rows_add_settings(rows, plan, run);
}

static void add_series(report *rows, const struct plan *plan, const struct run *whole,
		       struct span span)
{
	const struct run run = part_of(whole, span);

	for (size_t i = 0; i < run.median->series.count; i++) {
		add_interval_row(rows, plan, &run, i);
		report_count(rows, "repeats", whole->round_count);
		span_report(rows, span);
	}
}

static void add_ranking(report *rows, const struct plan *plan, const struct run *whole,
			struct span span)
{
	const struct run run = part_of(whole, span);
	char *ranking = causes_ranking(&run.median->pool.stats);

	report_row(rows);
	rows_add_settings(rows, plan, &run);
	span_report(rows, span);
	add_fairness(rows, run.median);
	report_text(rows, "ranking", ranking);
	free(ranking);
}

static report *for_each_span(const struct plan *plan, void (*add)(report *, const struct plan *,
								  const struct run *, struct span))
{
	report *rows = report_new();

	for (const struct run *run = plan->runs; run < plan->runs + plan->run_count; run++)
		for (struct span span = { 0 };
		     span_next(&span, run->round_count, plan->common.each_round);)
			add(rows, plan, run, span);
	return rows;
}

report *rows_of(const struct plan *plan)
{
	return for_each_span(plan, plan->common.config.series_ns ? add_series : add_row);
}

report *rows_of_rankings(const struct plan *plan)
{
	return for_each_span(plan, add_ranking);
}
