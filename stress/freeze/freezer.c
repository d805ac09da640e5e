/*
 * freezer.c - The pause hook and the signal handler.
 *
 * A signal sent from outside would nearly always find its thread asleep or off the
 * CPU. So the thread sets a timer for itself while it is at work, microseconds ahead.
 */
#include "freeze/freezer.h"

#include <signal.h>
#include <unistd.h>

#include "harness/jitter.h"
#include "support/gate.h"
#include "support/require.h"
#include "sys/base.h"
#include "sys/thread.h"

#define FREEZE_SIGNAL SIGUSR1
#define JITTER_ODDS 256
#define MOST_SITES 128

static_assert(LFB_PAUSE_POINT_COUNT <= 64, "a set of points is one word");

static _Thread_local enum role own_role = ROLE_WITNESS;
static _Thread_local volatile sig_atomic_t signal_due;
static _Atomic uint64_t trapped_points[TRAPPABLE_ROLES];
static _Atomic uint64_t trapped_lockers[TRAPPABLE_ROLES]; /* 1 or 0. */
/* Where a locker has been frozen. Relaxed: a stale entry costs one freeze more or fewer. */
static const void *_Atomic sites[MOST_SITES];
static size_t site_count;
static atomic_bool holding, timer_running;
static struct gate gate;

/* Ordered by the trap's word on the way in, and by sprung on the way out. */
static uint64_t signal_after_ns;
static enum lfb_pause_point sprung_at;
static const void *sprung_site;
static const struct locks *sprung_locks;
static timer_t timer;
static sem_t sprung;
/* Or the next thread to be frozen could slip through the gate in the last one's place. */
static sem_t gone;

static void stand_still(int signal_no)
{
	int saved_errno = errno;

	(void)signal_no;
	signal_due = false;
	gate_stop(&gate);
	sem_post(&gone);
	errno = saved_errno;
}

static void set_timer(void)
{
	struct sigevent event = { .sigev_notify = SIGEV_THREAD_ID, .sigev_signo = FREEZE_SIGNAL };
	struct itimerspec delay = { .it_value.tv_nsec = (long)signal_after_ns };
	sigset_t ours;

	/* Reclaimers start with every signal blocked. */
	sigemptyset(&ours);
	sigaddset(&ours, FREEZE_SIGNAL);
	pthread_sigmask(SIG_UNBLOCK, &ours, NULL);

	event._sigev_un._tid = gettid(); /* glibc has no public name for it. */
	REQUIRE(timer_create(CLOCK_MONOTONIC, &event, &timer) == 0);
	timer_t created = timer;
	signal_due = true;
	store_relaxed(&timer_running, true);
	sem_post(&sprung);
	REQUIRE(timer_settime(created, 0, &delay, NULL) == 0);
}

/* A thread with its timer running keeps the CPU, or the signal would find it yielding. */
void freezer_jitter(uint64_t odds)
{
	if (!load_relaxed(&timer_running) && !freezer_holds_one())
		jitter(odds);
}

static void spring_if_trapped(enum lfb_pause_point point)
{
	if (own_role == ROLE_WITNESS)
		return;
	uint64_t points = load_relaxed(&trapped_points[own_role]);

	if (!(points & point_bit(point)) || !cas(&trapped_points[own_role], &points, 0)) {
		freezer_jitter(JITTER_ODDS);
		return;
	}
	sprung_at = point;
	sprung_locks = locks_of_caller();
	if (signal_after_ns) {
		set_timer();
	} else {
		sem_post(&sprung);
		stand_still(0);
	}
}

static void spring_if_new_site(const void *site)
{
	uint64_t set = 1;

	if (own_role == ROLE_WITNESS || !load_relaxed(&trapped_lockers[own_role]))
		return;
	for (size_t i = 0; i < MOST_SITES; i++)
		if (load_relaxed(&sites[i]) == site)
			return;
	if (!cas(&trapped_lockers[own_role], &set, 0))
		return;
	sprung_site = site;
	sprung_locks = locks_of_caller();
	sem_post(&sprung);
	stand_still(0);
}

void freezer_start(void)
{
	gate_init(&gate);
	REQUIRE(sem_init(&sprung, 0, 0) == 0 && sem_init(&gone, 0, 0) == 0);
	REQUIRE(sigaction(FREEZE_SIGNAL, &(struct sigaction){ .sa_handler = stand_still }, NULL) ==
		0);
	lfb_pause_set_hook(spring_if_trapped);
	locks_set_hook(spring_if_new_site);
}

void freezer_set_role(enum role role)
{
	own_role = role;
}

enum role freezer_role(void)
{
	return own_role;
}

void freezer_await_signal(void)
{
	while (signal_due)
		usleep(1);
}

static bool await_spring(uint64_t wait_ns)
{
	struct timespec deadline;

	clock_gettime(CLOCK_REALTIME, &deadline);
	wait_ns += (uint64_t)deadline.tv_nsec;
	deadline.tv_sec += (time_t)(wait_ns / NS_PER_SEC);
	deadline.tv_nsec = (long)(wait_ns % NS_PER_SEC);
	return sem_timedwait(&sprung, &deadline) == 0;
}

/* Sets @word, and waits for the thread that clears it to stand still. Pairs with that CAS. */
static bool catch_at(_Atomic uint64_t *word, uint64_t bait, uint64_t wait_ns)
{
	atomic_store(word, bait);
	while (!await_spring(wait_ns))
		if (!bait || atomic_exchange(word, 0))
			return false;
	gate_await(&gate);
	store_relaxed(&holding, true);
	return true;
}

bool freezer_catch(struct trap trap, uint64_t wait_ns, enum lfb_pause_point *point)
{
	signal_after_ns = trap.signal_after_ns;
	if (!catch_at(&trapped_points[trap.role], trap.points, wait_ns))
		return false;
	if (trap.signal_after_ns)
		timer_delete(timer);
	store_relaxed(&timer_running, false);
	*point = sprung_at;
	return true;
}

bool freezer_catch_locker(enum role role, uint64_t wait_ns, const void **site)
{
	if (!catch_at(&trapped_lockers[role], 1, wait_ns))
		return false;
	REQUIRE(site_count < MOST_SITES);
	store_relaxed(&sites[site_count++], sprung_site);
	*site = sprung_site;
	return true;
}

void freezer_forget_sites(void)
{
	while (site_count)
		store_relaxed(&sites[--site_count], NULL);
}

const struct locks *freezer_locks(void)
{
	return sprung_locks;
}

bool freezer_holds_one(void)
{
	return load_relaxed(&holding);
}

void freezer_thaw(void)
{
	store_relaxed(&holding, false);
	gate_open(&gate);
	while (sem_wait(&gone) != 0)
		;
}
