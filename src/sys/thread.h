/* thread.h - Sleeping, waking, time and background threads. */
#ifndef LFB_SYS_THREAD_H
#define LFB_SYS_THREAD_H

#include <pthread.h>
#include <stdbool.h>
#include <stdint.h>

#define NS_PER_SEC UINT64_C(1000000000)

/* For event.h. The first sleeps if the 32-bit @word still holds @expected. 0 is no limit. */
void lfb_futex_wait(const void *word, uint32_t expected, uint64_t limit_ns);
void lfb_futex_wake(const void *word, uint32_t count);
/* How often this thread has gone to sleep. Being preempted does not count. */
uint64_t lfb_thread_sleeps(void);

/* Signals make it neither shorter nor longer. */
void lfb_sleep(uint64_t duration_ns);

/* Sleeps twice as long each time. False, at once, when that has come to 20 ms in all. */
static inline bool lfb_nap(unsigned *naps)
{
	if (*naps == 10)
		return false;
	lfb_sleep(UINT64_C(20000) << (*naps)++);
	return true;
}

/* Monotonic. */
uint64_t lfb_clock_ns(void);
uint64_t lfb_thread_cpu_ns(pthread_t thread);

static inline void lfb_restore_cancellation(const int *state)
{
	pthread_setcancelstate(*state, NULL);
}

/* To the end of the block: a thread that ended there would leave locks held and frames claimed. */
#define DEFER_CANCELLATION()                                                                       \
	int cancel_state __attribute__((cleanup(lfb_restore_cancellation)));                       \
	pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancel_state)

/* The thread blocks every signal, so that the host's handlers never run on it. */
int lfb_thread_start(pthread_t *thread, const char *name, void *(*run)(void *), void *arg);

#endif
