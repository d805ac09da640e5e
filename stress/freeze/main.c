/* main.c - Lock-freedom: freeze one thread anywhere, and see the others go on. */
#include <dlfcn.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "freeze/cast.h"
#include "freeze/freezer.h"
#include "freeze/global_lock.h"
#include "harness/flags.h"
#include "harness/watchdog.h"
#include "support/require.h"
#include "sys/thread.h"

/* A round moves on when no thread has come to any of its remaining points for this long. */
#define ROUND_WAIT_NS (NS_PER_SEC / 10)
#define STEPS_WITHOUT_NEW_LOCK 1000
#define LONGEST_SIGNAL_DELAY_NS 20000
#define USUAL_SIGNALS 300
/* With --duration, passes of this many follow each other until it is over. */
#define SIGNALS_PER_PASS 30
#define USUAL_WORKERS 3
/* Some points are reached only by a worker that waits for another. */
#define LEAST_WORKERS 3
/* A design's own threads may have nothing to do. A round then ends after so many waits in a row. */
#define MOST_IDLE_WAITS 3
#define CONTROL_PATIENCE_NS (NS_PER_SEC / 2)

static const char *const role_names[] = {
	[ROLE_RECLAIMER] = "reclaimer", [ROLE_WORKER] = "worker"
};

static uint64_t signals_per_policy;
static unsigned workers;
static const char *round_policy;
static const char *policies[16];
static size_t policy_count;
static struct cast cast;
static uint64_t reached_points[TRAPPABLE_ROLES];

/* Two yardsticks take a mutex, and say so. They run only if named, and then they fail. */
static void choose_policies(void)
{
	REQUIRE(flags.policy_count <= COUNT_OF(policies));
	for (size_t i = 0; i < flags.policy_count; i++) {
		const char *name = flags_policy(i);

		if (flags.policy_count == 1 ||
		    (strcmp(name, "lru") != 0 && strcmp(name, "lru2") != 0))
			policies[policy_count++] = name;
	}
}

/* Where a role must get frozen. It is frozen at any other point that it comes to as well. */
static uint64_t points_of(enum role role)
{
	uint64_t background_only = POINT(RECLAIM_QUEUED) | POINT(WRITER_CHOSE_VICTIM);
	uint64_t background = background_only | POINT(POLICY_READ_RANK) | POINT(QUEUE_FOUND_CELL) |
			      POINT(QUEUE_FILLED_CELL) | POINT(QUEUE_READ_CELLS) |
			      POINT(WRITE_CLAIMED) | POINT(WRITE_FLUSHED_LOG) |
			      POINT(SPARE_CLAIMED) | POINT(SPARE_SYNCED) | POINT(WRITE_RETURNED) |
			      POINT(WRITE_MARKED_FILE) | POINT(WAKE_SAW_SLEEPERS) |
			      POINT(WAKE_SIGNALLED);
	uint64_t points = role == ROLE_WORKER ? ALL_POINTS & ~background_only : background;

	/* Of another design, all that is known is that its workers evict. */
	if (flags.design->source)
		return role == ROLE_WORKER ? POINT(EVICT_CHOSE_VICTIM) | POINT(EVICT_CLAIMED) |
						     POINT(EVICT_UNLINKED)
					   : 0;
	/* Not every policy ages ranks. */
	return policy_count > 1 ? points : points & ~POINT(POLICY_READ_RANK);
}

static void begin_round(uint64_t round, const struct design *design)
{
	REQUIRE(policy_count > 0);
	round_policy = policies[round % policy_count];
	cast_start(&cast, round_policy, design, workers, flags.seed + round);
}

static void require_progress(enum role role, const char *how, const char *place)
{
	if (!cast_witnesses_go_on(&cast, flags.patience_ns, freezer_locks())) {
		fprintf(stderr, "under %s, a %s is frozen %s %s\n", round_policy, role_names[role],
			how, place);
		watchdog_bark("not lock-free: threads on other pages have stopped");
	}
	freezer_thaw();
}

/* Freezes once at each of @points that comes up. Returns those. */
static uint64_t freeze_at_points(enum role role, uint64_t points)
{
	struct trap trap = { role, points, 0 };
	enum lfb_pause_point point;

	while (trap.points && freezer_catch(trap, ROUND_WAIT_NS, &point)) {
		require_progress(role, "at", lfb_pause_name(point));
		trap.points &= ~point_bit(point);
	}
	return points & ~trap.points;
}

static void report_unreached(enum role role, uint64_t points)
{
	for (enum lfb_pause_point point = 0; point < LFB_PAUSE_POINT_COUNT; point++)
		if (points & point_bit(point))
			fprintf(stderr, "no %s came to %s\n", role_names[role],
				lfb_pause_name(point));
	DIE("some pause points were never reached");
}

/* Each policy gets a round over all the points. More rounds follow while a rare one is missing. */
static void freeze_at_every_point(enum role role)
{
	uint64_t reached = 0, freezes = 0, last_news_ns = lfb_clock_ns();

	for (uint64_t round = 0; round < policy_count || (points_of(role) & ~reached); round++) {
		begin_round(round, NULL);
		uint64_t found = freeze_at_points(
			role, round < policy_count ? ALL_POINTS : ~reached & ALL_POINTS);
		cast_stop(&cast);

		reached |= found;
		freezes += (uint64_t)__builtin_popcountll(found);
		if (found)
			last_news_ns = lfb_clock_ns();
		else if (lfb_clock_ns() - last_news_ns > flags.patience_ns)
			report_unreached(role, points_of(role) & ~reached);
	}
	reached_points[role] = reached;
	if (reached)
		printf("%-9s frozen %4" PRIu64 " times at %d pause points: the others went on\n",
		       role_names[role], freezes, __builtin_popcountll(reached));
	else
		printf("no background thread came to a pause point\n");
}

/* As addr2line takes it. @site is where a call returns to. */
static const char *offset_of(const void *site)
{
	static char text[32];
	Dl_info program;

	REQUIRE(dladdr(site, &program));
	snprintf(text, sizeof(text), "%#tx",
		 (const char *)site - 1 - (const char *)program.dli_fbase);
	return text;
}

/* Once at each call that takes a mutex. It ends by steps, so a slow machine overlooks no more. */
static void freeze_at_every_lock(enum role role)
{
	const void *site;
	unsigned freezes = 0;

	freezer_forget_sites();
	begin_round(0, NULL);
	for (uint64_t news_at = 0; load_relaxed(&cast.steps) - news_at < STEPS_WITHOUT_NEW_LOCK;)
		if (freezer_catch_locker(role, ROUND_WAIT_NS, &site)) {
			news_at = load_relaxed(&cast.steps);
			require_progress(role, "with a mutex that it took at offset",
					 offset_of(site));
			freezes++;
		}
	cast_stop(&cast);
	if (freezes)
		printf("%-9s frozen %4u times with a mutex: the others went on\n", role_names[role],
		       freezes);
}

static uint64_t signal_points(enum role role)
{
	return flags.design->source ? reached_points[role] : points_of(role);
}

static struct trap signal_trap(enum role role, struct rng *rng)
{
	struct trap trap = { role, 0, 1 + rng_below(rng, LONGEST_SIGNAL_DELAY_NS) };

	/* A random few of the points, or the commonest would start nearly every timer. */
	while (__builtin_popcountll(trap.points) < 4 && trap.points != signal_points(role))
		trap.points |= signal_points(role) & (UINT64_C(1) << rng_below(rng, 64));
	return trap;
}

static void freeze_by_signal(enum role role, uint64_t pass)
{
	struct rng rng = { flags.seed + pass };
	enum lfb_pause_point point;
	uint64_t freezes = 0;

	if (!signal_points(role))
		return;
	for (uint64_t round = pass * policy_count; round < (pass + 1) * policy_count; round++) {
		begin_round(round, NULL);
		for (uint64_t left = signals_per_policy, idle = 0;
		     left > 0 && idle < MOST_IDLE_WAITS;) {
			struct trap trap = signal_trap(role, &rng);

			if (freezer_catch(trap, ROUND_WAIT_NS, &point)) {
				require_progress(role, "by a signal soon after",
						 lfb_pause_name(point));
				left--;
				freezes++;
				idle = 0;
			} else if (flags.design->source && role == ROLE_RECLAIMER) {
				idle++;
			}
		}
		cast_stop(&cast);
	}
	printf("%-9s frozen %4" PRIu64 " times by a signal: the others went on\n", role_names[role],
	       freezes);
}

/* The test must be able to fail. A slow machine is not taken for that: the lock has a queue. */
static void show_global_lock_stalls(bool by_signal)
{
	struct rng rng = { flags.seed };
	uint64_t deadline_ns = lfb_clock_ns() + flags.patience_ns;
	enum lfb_pause_point point = 0;
	bool stalled = false;

	begin_round(0, global_lock_design());
	while (!stalled) {
		struct trap trap = signal_trap(ROLE_WORKER, &rng);

		if (lfb_clock_ns() > deadline_ns)
			DIE("a pool with a global lock passes, so the test proves nothing");
		trap.signal_after_ns *= by_signal;
		if (!freezer_catch(trap, ROUND_WAIT_NS, &point))
			continue;
		stalled = !cast_witnesses_go_on(&cast, CONTROL_PATIENCE_NS, NULL) &&
			  global_lock_waiters() >= WITNESSES;
		freezer_thaw();
	}
	cast_stop(&cast);
	printf("control: with a global lock, a worker frozen %s %s stopped the others\n",
	       by_signal ? "by a signal soon after" : "at", lfb_pause_name(point));
}

int main(int argc, char **argv)
{
	static const struct option_spec options[] = {
		{ "signals", "N", "Freezes by signal, for each role and policy", OPTION_COUNT,
		  OPTION_IN(signals_per_policy), .max = UINT32_MAX },
		{ 0 },
	};

	flags_parse(argc, argv, "Freezes one thread at a time, and checks that the others go on.",
		    options);
	choose_policies();
	workers = flags_threads(USUAL_WORKERS, LEAST_WORKERS, MOST_WORKERS);
	if (!flags_given("signals"))
		signals_per_policy = flags.duration_ns ? SIGNALS_PER_PASS : USUAL_SIGNALS;
	watchdog_start(flags.patience_ns);
	printf("seed %" PRIu64 "\n", flags.seed);
	freezer_start();
	freeze_at_every_lock(ROLE_WORKER);
	freeze_at_every_lock(ROLE_RECLAIMER);
	freeze_at_every_point(ROLE_WORKER);
	freeze_at_every_point(ROLE_RECLAIMER);
	for (uint64_t pass = 0; flags_go_on(pass, 1, 1); pass++) {
		freeze_by_signal(ROLE_WORKER, pass);
		freeze_by_signal(ROLE_RECLAIMER, pass);
	}
	if (!flags.design->source) {
		show_global_lock_stalls(false);
		show_global_lock_stalls(true);
	}
	watchdog_stop();
	return 0;
}
