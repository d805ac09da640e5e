/* main.c - The mixed stress: every kind of step at once, in one configuration after another. */
#include <inttypes.h>
#include <stdio.h>

#include "harness/flags.h"
#include "harness/repeat.h"
#include "harness/watchdog.h"
#include "mixed/crowd.h"
#include "mixed/stage.h"
#include "support/require.h"
#include "sys/thread.h"

#define USUAL_THREADS 8
#define TINY_FRAMES 32
#define ORDINARY_FRAMES 1024
/* The length of a run that no flag sets. */
#define LEAST_OPS 5000
#define LEAST_HOT_OPS 20000
#define LEAST_NS (NS_PER_SEC / 8)

static const char *const medium_names[] = { [MEDIUM_MEMORY] = "memory",
					    [MEDIUM_FILE] = "file",
					    [MEDIUM_DIRECT] = "direct",
					    [MEDIUM_CRASHABLE] = "crashable",
					    NULL };

static unsigned threads;
static bool hot;
static struct length length;
static struct choices frame_counts = { 2, { TINY_FRAMES, ORDINARY_FRAMES } };
static struct choices partition_counts = { 2, { 1, 4 } };
static struct choices media;

static const char *medium_at(size_t index)
{
	return medium_names[index];
}

/* The seed decides what the flags cannot, so a run's seed and its row repeat it. */
static struct plan make_plan(const char *policy, uint32_t frames, unsigned partitions,
			     uint64_t seed)
{
	struct rng rng = { seed + ((uint64_t)threads << 32) };
	struct plan plan = {
		.policy = policy,
		.frames = frames,
		.partitions = partitions,
		.main_pages = 2 * frames,
		.may_run_out = threads * ACTOR_MOST_PINS + frames / 4 >= frames,
		.chore_odds = hot		      ? 64
			      : frames < ROOMY_FRAMES ? 32
						      : 2048,
	};

	plan.medium = media.values[rng_below(&rng, media.count)];
	plan.no_reclaimers = rng_one_in(&rng, 5);
	plan.prefer_clean = rng_one_in(&rng, 3);
	plan.hooked = rng_one_in(&rng, 2);
	plan.overtaking = rng_one_in(&rng, 2);
	plan.write_odds = hot ? 64U << rng_below(&rng, 5) : 0;
	plan.gathers = rng_one_in(&rng, 2);
	plan.more_frames = rng_one_in(&rng, 2) ? frames + 3 : 0;
	return plan;
}

static void print_heading(void)
{
	printf("%7s %-9s %6s %5s %-12s %6s %10s %8s %5s %9s %11s %8s %13s %26s %24s %16s\n",
	       "threads", "policy", "frames", "parts", "storage", "seed", "ops", "ops/s", "fair",
	       "evictions", "cas_retries", "waits", "buffers_alloc", "buffers_backend_clocksweep",
	       "buffers_touched_freelist", "schedule");
}

static void print_row(const struct plan *plan, uint64_t seed, const struct outcome *outcome,
		      uint64_t digest)
{
	const lfb_stats *stats = &outcome->stats;
	char storage[16], schedule[17] = "-";

	if (digest)
		snprintf(schedule, sizeof(schedule), "%016" PRIx64, digest);
	snprintf(storage, sizeof(storage), "%s%s", medium_names[plan->medium],
		 outcome->used_io_uring ? "+uring" : "");
	printf("%7u %-9s %6u %5u %-12s %6" PRIu64 " %10" PRIu64 " %8.0f %5.2f %9" PRIu64
	       " %11" PRIu64 " %8" PRIu64 " %13" PRIu64 " %26" PRIu64 " %24" PRIu64 " %16s\n",
	       threads, plan->policy, plan->frames, plan->partitions, storage, seed,
	       outcome->operations,
	       (double)outcome->operations * NS_PER_SEC / (double)outcome->duration_ns,
	       outcome->fairness, stats->evictions, stats->cas_retries,
	       stats->latch_waits + stats->io_waits + stats->frame_waits, stats->buffers_alloc,
	       stats->buffers_backend_clocksweep, stats->buffers_touched_freelist, schedule);
}

/* Or a short run on a slow disk would end before its first eviction. */
static void fill_pool(struct world *world)
{
	uint64_t *pages = calloc(world->plan.frames, sizeof(*pages));

	REQUIRE(pages);
	for (uint32_t i = 0; i < world->plan.frames; i++)
		pages[i] = i;
	REQUIRE(lfb_prefetch(world->worker, world->files[FILE_MAIN], pages, world->plan.frames) ==
		0);
	free(pages);
}

static void run(struct plan plan, uint64_t seed, struct tally *tally)
{
	struct world world;

	repeat_part("--policy %s --frames %u --partitions %u --storage %s --seed %" PRIu64,
		    plan.policy, plan.frames, plan.partitions, medium_names[plan.medium], seed);
	stage_begin(&plan, threads, seed);
	watchdog_start(flags.patience_ns / stage.slowdown);
	world_open(&world, &plan);
	if (plan.frames >= ROOMY_FRAMES)
		fill_pool(&world);
	struct outcome outcome = crowd_run(&world, threads, length, seed);
	world_close(&world);
	watchdog_stop();
	print_row(&world.plan, seed, &outcome, stage_end());
	REQUIRE(outcome.stats.evictions > 0 || outcome.operations < LEAST_OPS);
	tally_add(tally, &outcome.tally);
}

int main(int argc, char **argv)
{
	static const struct option_spec options[] = {
		{ "frames", "N", "Only this pool size, not 32 and 1024", OPTION_COUNT,
		  OPTION_IN(frame_counts.values[0]), .min = 16, .max = 1 << 20 },
		{ "partitions", "N", "Only this many, not 1 and 4", OPTION_COUNT,
		  OPTION_IN(partition_counts.values[0]), .min = 1, .max = 4 },
		{ "storage", "KIND", "Only this kind", OPTION_CHOICE, OPTION_IN(media.values[0]),
		  .names = medium_at },
		{ "ops", "N", "Each run makes at least this many operations", OPTION_COUNT,
		  OPTION_IN(length.operations), .min = 1, .max = UINT64_MAX },
		{ "hot", NULL, "Mostly read a few pages, and disturb them now and then",
		  OPTION_SWITCH, OPTION_IN(hot) },
		{ 0 },
	};
	struct tally tally = { 0 };

	flags_parse(argc, argv, stage.purpose, options);
	if (flags_given("frames"))
		frame_counts.count = 1;
	if (flags_given("partitions"))
		partition_counts.count = 1;
	if (!flags.design->has_partitions) {
		if (partition_counts.values[0] != 1)
			usage_error(
				"--partitions does not suit this --reclaim, which always has one");
		partition_counts.count = 1;
	}
	if (flags_given("storage"))
		media.count = 1;
	else
		media = stage.media;
	threads = flags_threads(USUAL_THREADS, 1, stage.most_threads);
	length.duration_ns = flags.duration_ns;
	if (!length.operations && !length.duration_ns)
		length = (struct length){ hot ? LEAST_HOT_OPS : LEAST_OPS, LEAST_NS };
	length.duration_ns /= stage.slowdown;
	print_heading();

	uint64_t seed = flags.seed;
	for (size_t policy = 0; policy < flags.policy_count; policy++)
		for (size_t size = 0; size < frame_counts.count; size++)
			for (size_t split = 0; split < partition_counts.count; split++, seed++)
				run(make_plan(flags_policy(policy), frame_counts.values[size],
					      partition_counts.values[split], seed),
				    seed, &tally);
	repeat_no_part();
	tally_check(&tally);
	return 0;
}
