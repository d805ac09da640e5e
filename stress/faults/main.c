/*
 * main.c - Fails the Nth call of each kind, for every N, once and for good.
 *
 * The method is SQLite's: N rises until the script ends without reaching the fault.
 */
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <unistd.h>

#include "harness/flags.h"
#include "harness/watchdog.h"
#include "policy/policy.h"
#include "script.h"
#include "support/pagefile.h"
#include "support/require.h"
#include "support/scratch.h"

struct fault {
	const char *name;
	int error;
	struct trap *trap; /* Or, if NULL: */
	enum disk_op op;
	bool only_data_files;
};

static const struct fault faults[] = {
	{ "open", -EMFILE, .op = DISK_OPEN },
	{ "read", -EIO, .op = DISK_READ },
	{ "write", -ENOSPC, .op = DISK_WRITE },
	{ "resize", -EDQUOT, .op = DISK_RESIZE },
	{ "sync", -EIO, .op = DISK_SYNC, .only_data_files = true },
	{ "spare sync", -EIO, .op = DISK_SYNC },
	{ "discard", -EIO, .op = DISK_DISCARD },
	{ "directory sync", -EIO, .op = DISK_SYNC_DIRECTORY },
	{ "remove", -EPERM, .op = DISK_REMOVE },
	{ "log flush", -ECOMM, .trap = &log_trap },
	{ "allocation", -ENOMEM, .trap = &allocation_trap },
	{ "thread start", -EAGAIN, .trap = &thread_trap },
};

struct tally {
	uint64_t runs, failed_calls;
};

static void heal(const struct script_setup *setup)
{
	if (setup->disk)
		disk_heal(setup->disk);
	log_trap.times = allocation_trap.times = thread_trap.times = 0;
}

static struct disk *make_files(bool real)
{
	struct disk *disk;

	if (real) {
		scratch_enter();
		int fd = creat(SCRIPT_PATH, 0600);
		pagefile_fill(fd, SCRIPT_PAGE_SIZE, 0, SCRIPT_PAGES);
		close(fd);
		return NULL;
	}
	disk = disk_create();
	disk_add_file(disk, SCRIPT_PATH, SCRIPT_PAGE_SIZE, 0, SCRIPT_PAGES);
	return disk;
}

/* Returns false if the script made fewer than @nth such calls. */
static bool run_once(const struct fault *fault, struct script_setup setup, bool real, uint64_t nth,
		     uint64_t times, struct tally *tally)
{
	bool reached;

	watchdog_feed();
	setup.disk = make_files(real);
	if (fault->only_data_files)
		disk_overlook_spares(setup.disk);
	if (fault->trap)
		*fault->trap = (struct trap){ .nth = nth, .times = times };
	else
		disk_fail(setup.disk, fault->op, nth, times, fault->error);

	unsigned failed_calls = run_script(&setup);
	reached = (fault->trap ? fault->trap->failures : disk_failures(setup.disk)) > 0;
	heal(&setup);
	if (live_allocations() != 0)
		DIE("%s %" PRIu64 ": %" PRId64 " leaks", fault->name, nth, live_allocations());
	REQUIRE(reached || failed_calls == 0);
	if (fault->only_data_files)
		REQUIRE(!reached || failed_calls > 0); /* A failed sync is never swallowed. */

	if (setup.disk)
		disk_destroy(setup.disk);
	else
		scratch_leave();
	tally->runs += reached;
	tally->failed_calls += failed_calls;
	return reached;
}

static void run_for_every_n(const struct fault *fault, struct script_setup setup, bool real,
			    struct tally *tally)
{
	setup.error = fault->error;
	setup.heal = heal;
	for (setup.act = 0; setup.act < SCRIPT_ACTS; setup.act++)
		for (uint64_t nth = 1; run_once(fault, setup, real, nth, 1, tally); nth++)
			run_once(fault, setup, real, nth, DISK_FOR_GOOD, tally);
}

static void inject(const struct fault *fault)
{
	/* The script takes no policy to mean the default, of which it expects more. */
	bool is_default = flags_policy(0) == lfb_policies[0]->name;
	struct script_setup quiet = { .policy = is_default ? NULL : flags_policy(0) };
	struct script_setup busy = { .policy = quiet.policy, .reclaimers = true, .stamped = true };
	struct tally tally = { 0 };

	printf("%-15s", fault->name);
	fflush(stdout);
	run_for_every_n(fault, quiet, false, &tally);
	run_for_every_n(fault, busy, false, &tally);
	if (fault->trap == &allocation_trap) {
		run_for_every_n(fault, busy, true, &tally);
		for (size_t i = 1; i < flags.policy_count; i++)
			run_for_every_n(fault, (struct script_setup){ .policy = flags_policy(i) },
					false, &tally);
	}
	printf("%8" PRIu64 "%15" PRIu64 "\n", tally.runs, tally.failed_calls);
	REQUIRE(tally.runs > 0 && tally.failed_calls > 0);
}

int main(int argc, char **argv)
{
	flags_parse(argc, argv, "Fails each call in turn. Nothing is random, so no seed matters.",
		    NULL);
	flags_threads(1, 1, 1);
	watchdog_start(flags.patience_ns);
	printf("every call fails in turn, whatever the seed\n");
	printf("%-15s%8s%15s\n", "fault", "runs", "calls failed");
	for (uint64_t turn = 0; flags_go_on(turn, 1, 1); turn++)
		for (size_t i = 0; i < COUNT_OF(faults); i++)
			inject(&faults[i]);
	watchdog_stop();
	return 0;
}
