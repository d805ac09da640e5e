/*
 * kill.c - Sends SIGKILL to an engine at work on real files, and audits them.
 *
 * The engine's process dies when any of its threads passes a chosen number of pause
 * points, which finds the other threads at arbitrary instructions.
 */
#include <fcntl.h>
#include <inttypes.h>
#include <signal.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include "audit.h"
#include "harness/flags.h"
#include "harness/watchdog.h"
#include "support/pagefile.h"
#include "support/require.h"
#include "support/scratch.h"
#include "sys/pause.h"

#define USUAL_KILLS 64
/* One for each of the engine's plans. */
#define LEAST_KILLS 16
/* Every change passes several, so no engine finishes before its time. */
#define MAX_PAUSES ENGINE_MAX_CHANGES

static atomic_long pauses_left;

static void count_down(enum lfb_pause_point point)
{
	(void)point;
	watchdog_feed();
	if (atomic_fetch_sub_explicit(&pauses_left, 1, memory_order_relaxed) == 0)
		kill(getpid(), SIGKILL);
}

static void run_until_killed(const struct engine_plan *plan, struct ledger *ledger)
{
	pid_t child = fork();
	int status;

	REQUIRE(child >= 0);
	if (child == 0) {
		pauses_left = (long)rng_below(&(struct rng){ plan->seed }, MAX_PAUSES);
		watchdog_start(
			flags.patience_ns); /* Here, so that the parent forks with one thread. */
		lfb_pause_set_hook(count_down);
		engine_run(plan, ledger);
		_exit(0);
	}
	REQUIRE(waitpid(child, &status, 0) == child);
	REQUIRE(WIFSIGNALED(status) && WTERMSIG(status) == SIGKILL);
}

/* Returns how many changes had been promised. */
static uint64_t run_trial(const struct engine_plan *plan)
{
	struct ledger *ledger = mmap(NULL, sizeof(*ledger), PROT_READ | PROT_WRITE,
				     MAP_SHARED | MAP_ANONYMOUS, -1, 0);
	int fds[ENGINE_FILES] = { open(engine_paths[0], O_RDWR | O_CREAT | O_CLOEXEC, 0600) };
	struct findings findings = { 0 };
	uint64_t safe_below;

	REQUIRE(ledger != MAP_FAILED && fds[0] >= 0);
	pagefile_fill(fds[0], ENGINE_PAGE_SIZE, 0, ENGINE_FIRST_PAGES);
	run_until_killed(plan, ledger);
	fds[1] = open(engine_paths[1], O_RDONLY | O_CLOEXEC);
	safe_below = ledger->safe_below;
	audit(fds, ledger, safe_below, &findings);
	require_sound(&findings, plan);

	for (int i = 0; i < ENGINE_FILES; i++)
		close(fds[i]);
	munmap(ledger, sizeof(*ledger));
	return safe_below ? safe_below - WAL_START - 1 : 0;
}

int main(int argc, char **argv)
{
	uint64_t promised = 0;
	unsigned kills = 0;

	flags_parse(argc, argv, "Kills an engine at work, and audits its files.", NULL);
	unsigned threads = flags_threads(0, 1, ENGINE_MAX_THREADS);

	printf("seed %" PRIu64 "\n", flags.seed);
	for (; flags_go_on(kills, LEAST_KILLS, USUAL_KILLS); kills++) {
		struct engine_plan plan = engine_plan(flags.seed, kills);

		plan.options.policy = flags_policy(kills);
		plan.threads = threads ? threads : plan.threads;
		plan.changes = ENGINE_MAX_CHANGES;
		scratch_enter();
		promised += run_trial(&plan);
		scratch_leave();
	}
	printf("%u kills, %" PRIu64 " promised changes; nothing lost or ahead of its log\n", kills,
	       promised);
	REQUIRE(promised > 0);
	return 0;
}
