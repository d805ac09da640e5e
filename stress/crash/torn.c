/*
 * torn.c - Power cuts that tear writes, under an engine whose log has no page images.
 *
 * At any call of the disk, on any thread, it takes what a cut could leave. That is opened, perhaps
 * through further cuts, and every page must then be whole. The control does not write twice.
 */
#include <inttypes.h>
#include <pthread.h>
#include <stdio.h>
#include <unistd.h>

#include "audit.h"
#include "harness/flags.h"
#include "harness/watchdog.h"
#include "support/pagefile.h"
#include "support/require.h"

#define USUAL_LIVES 32
/* One for each of the engine's plans. */
#define LEAST_LIVES 16
#define CALLS_A_CUT 48
#define CALLS_A_CUT_IN_REPAIR 512

static struct {
	pthread_mutex_t lock; /* Guards all but the ledger. */
	struct rng rng;
	struct findings findings;
	uint64_t cuts, cuts_in_repair, torn;
	uint64_t safe_below;
	struct ledger *ledger;
} trial = { .lock = PTHREAD_MUTEX_INITIALIZER };

static void repair_and_audit(struct disk *remains);

static int cut_in_repair(void *disk, const struct disk_call *call)
{
	if (call->op != DISK_READ &&
	    rng_one_in(&trial.rng, call->op == DISK_WRITE ? CALLS_A_CUT_IN_REPAIR : CALLS_A_CUT)) {
		trial.cuts_in_repair++;
		repair_and_audit(disk_crash(disk, &trial.rng));
	}
	return 0;
}

static void open_files(struct disk *disk)
{
	lfb_pool_options options = { .size_bytes = 16 * ENGINE_PAGE_SIZE,
				     .page_size = ENGINE_PAGE_SIZE,
				     .flush_log = rng_one_in(&trial.rng, 2) ? wal_flush : NULL,
				     .no_background_threads = true,
				     .storage = &disk_storage,
				     .storage_arg = disk };
	lfb_worker *worker;
	lfb_pool *pool;
	lfb_file *file;

	REQUIRE(lfb_pool_open(&options, &pool) == 0 && lfb_worker_open(pool, &worker) == 0);
	for (int i = 0; i < ENGINE_FILES; i++)
		if (lfb_file_open(worker, engine_paths[i], LFB_CREATE, &file))
			DIE("%s", lfb_last_error(worker));
	REQUIRE(lfb_pool_close(pool) == 0);
}

static void repair_and_audit(struct disk *remains)
{
	int fds[ENGINE_FILES];

	disk_set_hook(remains, cut_in_repair, remains);
	open_files(remains);
	for (unsigned i = 0; i < ENGINE_FILES; i++) {
		fds[i] = disk_fd(remains, engine_paths[i]);
		for (uint64_t page_no = 0; page_no * ENGINE_PAGE_SIZE < pagefile_bytes(fds[i]);
		     page_no++)
			trial.torn += pagefile_version(fds[i], ENGINE_PAGE_SIZE, i, page_no) ==
				      PAGE_DAMAGED;
	}
	audit(fds, trial.ledger, trial.safe_below, &trial.findings);
	disk_destroy(remains);
}

static int perhaps_cut(void *disk, const struct disk_call *call)
{
	watchdog_feed();
	if (call->op == DISK_READ || pthread_mutex_trylock(&trial.lock))
		return 0;
	if (rng_one_in(&trial.rng, CALLS_A_CUT)) {
		trial.cuts++;
		trial.safe_below = trial.ledger->safe_below;
		repair_and_audit(disk_crash(disk, &trial.rng));
	}
	pthread_mutex_unlock(&trial.lock);
	return 0;
}

static void live(struct engine_plan plan)
{
	static struct ledger ledger;
	struct disk *disk = disk_create_crashable();

	ledger = (struct ledger){ 0 };
	trial.ledger = &ledger;
	disk_add_file(disk, engine_paths[0], ENGINE_PAGE_SIZE, 0, ENGINE_FIRST_PAGES);
	disk_set_hook(disk, perhaps_cut, disk);
	plan.options.storage = &disk_storage;
	plan.options.storage_arg = disk;
	engine_run(&plan, &ledger);
	disk_destroy(disk);
	require_sound(&trial.findings, &plan);
}

int main(int argc, char **argv)
{
	flags_parse(argc, argv, "Cuts the power under an engine with no page images.", NULL);
	unsigned threads = flags_threads(0, 1, ENGINE_MAX_THREADS);

	watchdog_start(flags.patience_ns);
	printf("seed %" PRIu64 "\n", flags.seed);
	trial.rng = (struct rng){ flags.seed };
	for (unsigned lives = 0; flags_go_on(lives, LEAST_LIVES, USUAL_LIVES); lives++) {
		struct engine_plan plan = engine_plan(flags.seed, lives);

		plan.options.policy = flags_policy(lives);
		plan.threads = threads ? threads : plan.threads;
		live(plan);
		if (trial.torn)
			DIE("plan %" PRIu64 ": %" PRIu64 " pages are still torn", plan.seed,
			    trial.torn);
	}
	printf("%" PRIu64 " cuts, and %" PRIu64 " more during repairs; every page whole\n",
	       trial.cuts, trial.cuts_in_repair);

	struct engine_plan control = engine_plan(flags.seed, 2);

	control.options.no_double_write = true;
	control.changes = ENGINE_MAX_CHANGES / 2;
	live(control);
	printf("the control left %" PRIu64 " torn pages\n", trial.torn);
	REQUIRE(trial.torn > 0);
	watchdog_stop();
	return 0;
}
