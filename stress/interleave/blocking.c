/*
 * blocking.c - Futexes, sleeps, mutexes and threads, as the scheduler sees them.
 *
 * The linker's --wrap sends calls here. A futex here never wakes for no reason, or for
 * its time limit, which would hide a lost wake-up. Only a design's own threads time out, since
 * they may work by the clock. Threads outside the schedule get the real thing.
 */
#include <string.h>
#include <unistd.h>

#include "interleave/scheduler.h"
#include "support/wrap.h"
#include "sys/base.h"
#include "sys/thread.h"

WRAP(lfb_futex_wait);
WRAP(lfb_futex_wake);
WRAP(lfb_sleep);
WRAP(lfb_thread_start);
WRAP(pthread_join);
WRAP(pthread_mutex_lock);
WRAP(pthread_mutex_unlock);

static const char daemon_role[] = "daemon";

void wrap_lfb_futex_wait(const void *word, uint32_t expected, uint64_t limit_ns)
{
	scheduler_linger();
	if (atomic_load((const _Atomic uint32_t *)word) != expected)
		return;
	if (limit_ns && scheduler_role() == daemon_role)
		scheduler_doze(word);
	else
		scheduler_block(word, "sleeps on a futex");
}

void wrap_lfb_futex_wake(const void *word, uint32_t count)
{
	if (count)
		scheduler_wake(word);
}

void wrap_lfb_sleep(uint64_t duration_ns)
{
	if (scheduler_owns_caller())
		scheduler_nap();
	else
		real_lfb_sleep(duration_ns);
}

int wrap_lfb_thread_start(pthread_t *thread, const char *name, void *(*run)(void *), void *arg)
{
	static _Thread_local unsigned writers;
	bool is_writer = strstr(name, "write");

	if (strncmp(name, "lfb-", strlen("lfb-")) != 0) {
		*thread = scheduler_spawn(daemon_role, run, arg);
		return 0;
	}
	/* A reclaimer must get by, and try again later. The main thread outlives its schedules. */
	if (is_writer && gettid() != getpid() && ++writers == 2)
		return -EAGAIN;
	const char *role = strstr(name, "async") ? "runner" : "reclaimer";

	*thread = scheduler_spawn(is_writer ? "writer" : role, run, arg);
	return 0;
}

int wrap_pthread_join(pthread_t thread, void **result)
{
	if (scheduler_owns_caller())
		scheduler_await_exit(thread);
	return real_pthread_join(thread, result);
}

int wrap_pthread_mutex_lock(pthread_mutex_t *mutex)
{
	if (!scheduler_owns_caller())
		return real_pthread_mutex_lock(mutex);
	scheduler_linger();
	while (pthread_mutex_trylock(mutex) != 0)
		scheduler_block(mutex, "waits for a mutex");
	return 0;
}

int wrap_pthread_mutex_unlock(pthread_mutex_t *mutex)
{
	if (scheduler_owns_caller())
		scheduler_wake(mutex);
	return real_pthread_mutex_unlock(mutex);
}
