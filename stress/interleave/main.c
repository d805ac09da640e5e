/* main.c - Thousands of schedules, or one of them again with every step shown. */
#include <inttypes.h>
#include <sched.h>
#include <stdio.h>

#include "harness/flags.h"
#include "harness/repeat.h"
#include "harness/watchdog.h"
#include "interleave/queue_race.h"
#include "interleave/scenario.h"
#include "interleave/scheduler.h"
#include "interleave/slot_race.h"
#include "support/require.h"
#include "sys/memory.h"

#define USUAL_SCHEDULES 5000
#define REPLAY_EVERY 32
#define QUEUE_RACE_ODDS 8
#define SLOT_RACE_ODDS 8

/* Each is 0 unless its flag is given. */
static uint64_t schedules;
static unsigned actors;

static bool replaying;

/* Only one thread runs at a time, and passing the turn is far quicker within a CPU. */
static void keep_to_one_cpu(void)
{
	int cpu = sched_getcpu();
	cpu_set_t cpus;

	CPU_ZERO(&cpus);
	CPU_SET(cpu < 0 ? 0 : (size_t)cpu, &cpus);
	sched_setaffinity(0, sizeof(cpus), &cpus);
}

static unsigned choose_actors(struct rng *rng)
{
	return actors ? actors
		      : LEAST_ACTORS + (unsigned)rng_below(rng, MOST_ACTORS - LEAST_ACTORS + 1);
}

static struct history run_schedule(uint64_t seed, struct tally *tally, bool trace)
{
	struct rng rng = { seed };

	scheduler_begin(rng_next(&rng), trace);
	/* These two races seek no victim, so they would tell nothing of another design. */
	if (!flags.design->source && rng_one_in(&rng, QUEUE_RACE_ODDS))
		queue_race(&rng);
	else if (!flags.design->source && rng_one_in(&rng, SLOT_RACE_ODDS))
		slot_race(flags_policy(seed), &rng);
	else
		scenario_run(flags_policy(seed), choose_actors(&rng), &rng, tally);
	return scheduler_end();
}

static struct history run(uint64_t seed, struct tally *tally)
{
	watchdog_feed();
	repeat_part("--replay --policy %s --seed %" PRIu64, flags_policy(seed), seed);
	struct history history = run_schedule(seed, tally, replaying);

	/* A replay makes the second run too, or it could not repeat this failure. */
	if ((seed - flags.seed) % REPLAY_EVERY == 0 &&
	    run_schedule(seed, tally, false).digest != history.digest)
		DIE("the same seed gave two schedules");
	return history;
}

static bool go_on(uint64_t done)
{
	if (replaying)
		return done == 0;
	return schedules ? flags_go_on(done, schedules, schedules)
			 : flags_go_on(done, 1, USUAL_SCHEDULES);
}

int main(int argc, char **argv)
{
	static const struct option_spec options[] = {
		{ "schedules", "N", "How many, with consecutive seeds", OPTION_COUNT,
		  OPTION_IN(schedules), .min = 1, .max = UINT64_MAX },
		{ "replay", NULL, "Run only the seed's own, and print each step", OPTION_SWITCH,
		  OPTION_IN(replaying) },
		{ 0 },
	};
	struct tally tally = { 0 };
	uint64_t done = 0, steps = 0, switches = 0;

	flags_parse(argc, argv, "Drives the library through seeded schedules.", options);
	actors = flags_threads(0, LEAST_ACTORS, MOST_ACTORS);
	watchdog_start(flags.patience_ns);
	keep_to_one_cpu();
	lfb_free(lfb_alloc(1)); /* The first makes an arena, in steps that no later one takes. */
	for (; go_on(done); done++) {
		struct history history = run(flags.seed + done, &tally);

		steps += history.steps;
		switches += history.switches;
	}
	repeat_no_part();
	tally_check(&tally);
	watchdog_stop();
	printf("%" PRIu64 " schedules from seed %" PRIu64 ": %" PRIu64 " steps, %" PRIu64
	       " switches\n",
	       done, flags.seed, steps, switches);
	return 0;
}
