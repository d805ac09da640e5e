/*
 * crashes.c - Histories of the example's tree: life after life on one disk, which tears writes.
 *
 * The control has no double write, and must meet a page that is torn for good.
 */
#include <inttypes.h>
#include <stdio.h>
#include <sys/param.h>

#include "damage.h"
#include "harness/flags.h"
#include "harness/repeat.h"
#include "harness/watchdog.h"
#include "kit/policy.h"
#include "support/require.h"

enum {
	USUAL_HISTORIES = 20,
	POWER_CUTS_A_HISTORY = 50,
	STEPS_A_LIFE = 512,
	USUAL_CLIENTS = 4,
	PAGE_BYTES = 1024, /* Two sectors. */
	FRAMES = 32,
	LOG_PAGES = 32,
};

static struct totals {
	uint64_t power_cuts, kills, in_recovery, in_split, committed_updates, checkpoints;
	unsigned most_levels;
	struct damage damage;
} totals;

static struct btree_options options_for(uint64_t history, bool no_double_write)
{
	struct btree_options options = {
		.pool = { .size_bytes = FRAMES * PAGE_BYTES,
			  .page_size = PAGE_BYTES,
			  .policy = flags_policy(history),
			  .no_background_threads = history & 2,
			  .no_double_write = no_double_write,
			  .storage = &disk_storage },
		.data_path = DATA_PATH,
		.log_path = LOG_PATH,
		.log_bytes = LOG_PAGES * PAGE_BYTES,
	};

	policy_resolve(&options.pool);
	return options;
}

/* Most calls are reads, so the rarer kinds get deaths of their own. A late one may never come. */
static void choose_death(struct life *life)
{
	static const struct death latest_in_recovery[] = {
		{ DISK_OPS, .nth = 60 },
		{ DISK_WRITE, .nth = 20 },
		{ DISK_SYNC, .nth = 8 },
	};
	static const struct death latest[] = {
		{ DISK_OPS, .nth = 800 },
		{ DISK_WRITE, .nth = 300 },
		{ DISK_SYNC, .nth = 100 },
		{ DISK_RESIZE, DATA_PATH, .nth = 4 }, /* As a split begins, and as it is flushed. */
		{ DISK_RESIZE, DATA_PATH, .nth = 2, .awaits_log_sync = true },
		{ DISK_RESIZE, DATA_PATH, .nth = 4, .awaits_log_sync = true },
	};
	struct rng *rng = &life->rng;

	life->counts_recovery = rng_one_in(rng, 4);
	life->cuts_power = !rng_one_in(rng, 8);
	life->death = life->counts_recovery
			      ? latest_in_recovery[rng_below(rng, COUNT_OF(latest_in_recovery))]
			      : latest[rng_below(rng, COUNT_OF(latest))];
	life->death.nth = 1 + rng_below(rng, life->death.nth);
}

static void add_to_totals(const struct life *life)
{
	totals.committed_updates += life->committed_updates;
	totals.checkpoints += life->checkpoints;
	totals.most_levels = MAX(totals.most_levels, life->shape.levels);
	totals.kills += life->dead && !life->cuts_power;
	if (!life->cuts_power)
		return;
	totals.power_cuts++;
	totals.in_recovery += !life->recovered;
	totals.in_split += life->died_in_split;
	damage_count(&totals.damage, life);
}

/* False if a torn page ended it. */
static bool run_history(uint64_t number, unsigned clients, bool no_double_write)
{
	static struct ledger ledger;
	struct rng rng = { rng_next(&(struct rng){ flags.seed }) + number };
	struct btree_options options = options_for(number, no_double_write);
	uint64_t enough_cuts = totals.power_cuts + POWER_CUTS_A_HISTORY;
	struct disk *disk = disk_create_crashable();
	bool whole = true;

	ledger = (struct ledger){ .clients = clients };
	for (bool last = false; whole && !last; watchdog_feed()) {
		struct life life = { options, &ledger, .rng = { rng_next(&rng) } };

		life.options.pool.storage_arg = disk;
		last = totals.power_cuts == enough_cuts; /* It only recovers, and checks. */
		if (!last) {
			life.steps = STEPS_A_LIFE;
			life.burst = rng_one_in(&rng, 2) ? 1 : MAX_UPDATES / STEPS_A_LIFE;
			choose_death(&life);
		}
		life_run(&life);
		add_to_totals(&life);
		whole = !life.met_torn_page;
		if (life.remains) {
			disk_destroy(disk);
			disk = life.remains;
		}
	}
	disk_destroy(disk);
	return whole;
}

static void require_whole(uint64_t number, unsigned clients, bool no_double_write)
{
	repeat_part("--history %" PRIu64, number);
	if (!run_history(number, clients ? clients : (number & 1 ? USUAL_CLIENTS : 1),
			 no_double_write))
		DIE("a page is torn for good");
	repeat_no_part();
}

static void print_totals(void)
{
	printf("%" PRIu64 " power cuts and %" PRIu64 " kills; %" PRIu64
	       " committed updates, none lost; %" PRIu64 " checkpoints; up to %u levels\n",
	       totals.power_cuts, totals.kills, totals.committed_updates, totals.checkpoints,
	       totals.most_levels);
	printf("%" PRIu64 " cuts in recovery and %" PRIu64 " in a split; %" PRIu64
	       " torn pages, %" PRIu64 " torn logs, %" PRIu64 " splits half logged\n",
	       totals.in_recovery, totals.in_split, totals.damage.torn_pages,
	       totals.damage.torn_logs, totals.damage.half_splits);
}

static void require_coverage(void)
{
	REQUIRE(totals.checkpoints && totals.most_levels >= 3);
	REQUIRE(totals.kills && totals.in_recovery && totals.in_split);
	REQUIRE(totals.damage.torn_pages && totals.damage.torn_logs);
}

static void require_control_fails(void)
{
	uint64_t number = 0;

	totals = (struct totals){ 0 };
	while (run_history(number, 1, true))
		if (++number == USUAL_HISTORIES)
			DIE("without the double write, no page was torn for good");
	printf("control: without the double write, a page is torn for good by power cut %" PRIu64
	       "\n",
	       totals.power_cuts);
}

int main(int argc, char **argv)
{
	static uint64_t only_history;
	static bool no_double_write;
	static const struct option_spec options[] = {
		{ "history", "N", "Only this history, and no control", OPTION_COUNT,
		  OPTION_IN(only_history), .max = UINT64_MAX - 1 },
		{ "no-double-write", NULL, "Run the test as the control does, to see it fail",
		  OPTION_SWITCH, OPTION_IN(no_double_write) },
		{ 0 },
	};

	flags_parse(argc, argv, "Crashes the B+tree of docs/examples/btree.", options);
	flags_refuse_designs("the B+tree opens its own pool, through the public header");
	unsigned clients = flags_threads(0, 1, MAX_CLIENTS);

	printf("seed %" PRIu64 "\n", flags.seed);
	watchdog_start(flags.patience_ns);
	if (flags_given("history")) {
		require_whole(only_history, clients, no_double_write);
		print_totals();
	} else {
		for (uint64_t done = 0; flags_go_on(done, USUAL_HISTORIES, USUAL_HISTORIES); done++)
			require_whole(done, clients, no_double_write);
		print_totals();
		require_coverage();
		require_control_fails();
	}
	watchdog_stop();
	return 0;
}
