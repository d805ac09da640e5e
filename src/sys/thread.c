/* thread.c - Sleeping, waking, time and background threads. */
#include "sys/thread.h"

#include <errno.h>
#include <linux/futex.h>
#include <signal.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

#include "sys/descriptor.h"

static struct timespec timespec_of(uint64_t ns)
{
	return (struct timespec){ (time_t)(ns / NS_PER_SEC), (long)(ns % NS_PER_SEC) };
}

void lfb_futex_wait(const void *word, uint32_t expected, uint64_t limit_ns)
{
	struct timespec limit = timespec_of(limit_ns);

	syscall(SYS_futex, word, FUTEX_WAIT_PRIVATE, expected, limit_ns ? &limit : NULL, NULL, 0);
}

void lfb_futex_wake(const void *word, uint32_t count)
{
	syscall(SYS_futex, word, FUTEX_WAKE_PRIVATE, count, NULL, NULL, 0);
}

uint64_t lfb_thread_sleeps(void)
{
	struct rusage usage = { 0 };

	getrusage(RUSAGE_THREAD, &usage);
	return (uint64_t)usage.ru_nvcsw;
}

void lfb_sleep(uint64_t duration_ns)
{
	/* What nanosleep() says is left includes the timer's slack, and so can grow for ever. */
	struct timespec deadline = timespec_of(lfb_clock_ns() + duration_ns);

	while (clock_nanosleep(CLOCK_MONOTONIC, TIMER_ABSTIME, &deadline, NULL) == EINTR)
		;
}

static uint64_t read_clock(clockid_t clock)
{
	struct timespec now = { 0 };

	clock_gettime(clock, &now);
	return (uint64_t)now.tv_sec * NS_PER_SEC + (uint64_t)now.tv_nsec;
}

uint64_t lfb_clock_ns(void)
{
	return read_clock(CLOCK_MONOTONIC);
}

uint64_t lfb_thread_cpu_ns(pthread_t thread)
{
	clockid_t clock;

	return pthread_getcpuclockid(thread, &clock) == 0 ? read_clock(clock) : 0;
}

int lfb_thread_start(pthread_t *thread, const char *name, void *(*run)(void *), void *arg)
{
	sigset_t all, before;

	sigfillset(&all);
	pthread_sigmask(SIG_SETMASK, &all, &before);
	int error = pthread_create(thread, NULL, run, arg);
	pthread_sigmask(SIG_SETMASK, &before, NULL);
	if (!error && lfb_plug_standard(true)) {
		pthread_setname_np(*thread, name); /* It opens a file. */
		lfb_unplug_standard();
	}
	return -error;
}
