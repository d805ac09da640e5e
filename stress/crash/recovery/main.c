/*
 * main.c - Histories of a store: process after process on one disk, most ending in a crash.
 */
#include <inttypes.h>
#include <stdio.h>
#include <sys/mman.h>

#include "crash/recovery/judge.h"
#include "crash/recovery/life.h"
#include "harness/flags.h"
#include "harness/repeat.h"
#include "support/require.h"
#include "support/scratch.h"

#define LIVES 8
#define STEPS_A_LIFE 400
#define USUAL_HISTORIES 128
/* One for each mix of options. */
#define LEAST_HISTORIES 16
#define USUAL_CLIENTS 4
/* Each control is caught in about a tenth of its histories or more, so none is missed by chance. */
#define MOST_CONTROL_HISTORIES 500

static const struct control {
	const char *name;
	enum mistake mistake;
	enum complaint expected;
	bool needs_bad_disk;
} controls[] = {
	{ "cut-at-recovery-lsn", CUT_AT_RECOVERY_LSN, TORN_FOR_GOOD, false },
	{ "no-images", NO_IMAGES, TORN_FOR_GOOD, false },
	{ "early-image-choice", EARLY_IMAGE_CHOICE, TORN_FOR_GOOD, false },
	{ "late-dirty-mark", LATE_DIRTY_MARK, NOT_DURABLE, false },
	{ "skip-by-page-lsn", SKIP_BY_PAGE_LSN, NOT_DURABLE, true },
	{ "no-syncs", NO_SYNCS, CHANGE_LOST, false },
	{ "no-log-flush", NO_LOG_FLUSH, AHEAD_OF_LOG, false },
	{ "no-notes", NO_NOTES, STALE_PAGE, true },
};

static struct {
	uint64_t changes, kills, power_cuts, in_recovery, torn_pages, abandons;
	struct kernel_counts kernel;
} totals;

static struct history *history;
static uint64_t life_seed;

/* ---- One history ------------------------------------------------------- */

static struct plan plan_for(uint64_t number, unsigned clients)
{
	return (struct plan){
		.options = { .policy = flags_policy(number),
			     .no_background_threads = number & 2,
			     .prefer_clean = number & 4,
			     .partitions = number & 16 ? 4 : 1 },
		.clients = clients ? clients : (number & 1 ? USUAL_CLIENTS : 1),
		.keeps_notes = number & 8,
		.writes_twice = number % 3,
	};
}

/* One thread, so that the seed decides whether it is caught. */
static struct plan plan_for_control(uint64_t number, const struct control *control)
{
	return (struct plan){
		.options = { .policy = flags_policy(number), .no_background_threads = true },
		.clients = 1,
		.mistake = control->mistake,
		.expected = control->expected,
	};
}

static struct weather choose_weather(struct rng *rng, const struct plan *plan, bool bad_disk)
{
	struct weather weather = {
		.drop_odds = 16,
		.drops_before_telling = plan->keeps_notes || plan->mistake == NO_NOTES,
		.fatal_failed_sync_odds = 3,
		/* The model has no direct I/O, so one thread's sync could take another's error. */
		.spares_never_fail = plan->clients > 1 || !plan->options.no_background_threads,
	};

	weather.write_back_odds = rng_one_in(rng, 2) ? 4 : 64;
	if (bad_disk && !rng_one_in(rng, 3)) {
		weather.failed_write_back_odds = weather.drops_before_telling ? 8 : 50;
		weather.failed_sync_odds = plan->writes_twice ? 24 : 6;
	}
	/* Early, to fall in recovery; or late, and so sometimes never. */
	weather.fatal_moment = 1 + rng_below(rng, rng_one_in(rng, 4) ? 100 : 2000);
	return weather;
}

static void count_torn_pages(void)
{
	char page[PAGE_BYTES];

	for (unsigned file_no = 0; file_no < KERNEL_FILES; file_no++)
		for (uint64_t page_no = 0; page_no < FILE_PAGES; page_no++) {
			kernel_read_durable(file_no, page_no * PAGE_SECTORS, PAGE_SECTORS, page);
			totals.torn_pages +=
				page_version(page, PAGE_BYTES, file_no, page_no) == PAGE_DAMAGED;
		}
}

static void crash(struct rng *rng, bool cut_power)
{
	log_crash(&history->log, rng);
	totals.in_recovery += history->recovering;
	if (cut_power) {
		kernel_cut_power();
		count_torn_pages();
		totals.power_cuts++;
	} else {
		totals.kills++;
	}
}

static void full_life(void)
{
	live(history, life_seed, STEPS_A_LIFE);
}

static void last_life(void)
{
	live(history, life_seed, 0);
}

static void run_life(void (*life)(void), struct weather weather, struct rng *rng)
{
	kernel_set_weather(&weather);
	life_seed = rng_next(rng);
	if (!kernel_run(life))
		DIE("the store's process failed");
}

static void add_to_totals(void)
{
	struct kernel_counts counts = kernel_counts();

	totals.changes += history->log.end - 1;
	totals.abandons += history->abandons;
	totals.kernel.failed_syncs += counts.failed_syncs;
	totals.kernel.reverted_sectors += counts.reverted_sectors;
}

/* It ends with a power cut and a recovery in calm weather, so all is judged from the disk. */
static enum complaint run_history(uint64_t number, struct plan plan, bool bad_disk)
{
	struct rng rng = { rng_next(&(struct rng){ flags.seed }) + number };

	history->plan = plan;
	history->complaint = NO_COMPLAINT;
	history->abandons = 0;
	log_create(&history->log);
	kernel_boot(rng_next(&rng));
	for (unsigned life = 1; life <= LIVES && !history->complaint; life++) {
		run_life(full_life, choose_weather(&rng, &plan, bad_disk), &rng);
		if (!history->complaint)
			crash(&rng, life == LIVES || rng_one_in(&rng, 2));
	}
	if (!history->complaint)
		run_life(last_life, (struct weather){ 0 }, &rng);
	add_to_totals();
	return history->complaint;
}

/* ---- The recipe and the controls --------------------------------------- */

static void require_sound(uint64_t number, unsigned clients)
{
	repeat_part("--history %" PRIu64, number);
	enum complaint complaint = run_history(number, plan_for(number, clients), true);

	if (complaint)
		DIE("%s: %s", complaint_text(complaint), history->details);
	repeat_no_part();
}

static void try_the_recipe(unsigned clients)
{
	uint64_t done = 0;

	for (; flags_go_on(done, LEAST_HISTORIES, USUAL_HISTORIES); done++)
		require_sound(done, clients);
	printf("%" PRIu64 " histories, %" PRIu64 " changes, none lost\n", done, totals.changes);
	printf("%" PRIu64 " kills and %" PRIu64 " power cuts, %" PRIu64 " of them in recovery; "
	       "%" PRIu64 " torn pages\n",
	       totals.kills, totals.power_cuts, totals.in_recovery, totals.torn_pages);
	printf("%" PRIu64 " failed syncs, %" PRIu64 " abandons, %" PRIu64
	       " sectors gone back to older bytes\n",
	       totals.kernel.failed_syncs, totals.abandons, totals.kernel.reverted_sectors);
	REQUIRE(totals.in_recovery && totals.torn_pages && totals.abandons);
	REQUIRE(totals.kernel.failed_syncs && totals.kernel.reverted_sectors);
}

static bool is_caught(const struct control *control, uint64_t number)
{
	return run_history(number, plan_for_control(number, control), control->needs_bad_disk) ==
	       control->expected;
}

static void require_caught(const struct control *control)
{
	uint64_t number = 0;

	while (!is_caught(control, number))
		if (++number == MOST_CONTROL_HISTORIES)
			DIE("the control %s was not caught", control->name);
	printf("control %-20s history %2" PRIu64 ": %s\n", control->name, number,
	       complaint_text(control->expected));
}

static void count_catches(const struct control *control)
{
	uint64_t done = 0, caught = 0;

	for (; flags_go_on(done, LEAST_HISTORIES, USUAL_HISTORIES); done++)
		caught += is_caught(control, done);
	printf("%s: in %" PRIu64 " of %" PRIu64 " histories, %s\n", control->name, caught, done,
	       complaint_text(control->expected));
}

static const char *control_at(size_t index)
{
	return index < COUNT_OF(controls) ? controls[index].name : NULL;
}

int main(int argc, char **argv)
{
	static uint64_t only_history;
	static size_t only_control;
	static const struct option_spec options[] = {
		{ "history", "N", "Only this history, and no controls", OPTION_COUNT,
		  OPTION_IN(only_history), .max = UINT64_MAX - 1 },
		{ "mistake", "NAME", "Count how often this control is caught", OPTION_CHOICE,
		  OPTION_IN(only_control), .names = control_at },
		{ 0 },
	};

	flags_parse(argc, argv, "Crashes a store that follows docs/recovery.md.", options);
	unsigned clients = flags_threads(0, 1, MAX_CLIENTS);

	history = mmap(NULL, sizeof(*history), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS,
		       -1, 0);
	REQUIRE(history != MAP_FAILED);
	printf("seed %" PRIu64 "\n", flags.seed);
	scratch_enter();
	if (flags_given("mistake")) {
		count_catches(&controls[only_control]);
	} else if (flags_given("history")) {
		require_sound(only_history, clients);
	} else {
		try_the_recipe(clients);
		for (size_t i = 0; i < COUNT_OF(controls); i++)
			require_caught(&controls[i]);
	}
	scratch_leave();
	return 0;
}
