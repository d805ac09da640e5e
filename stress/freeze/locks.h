/*
 * locks.h - Which mutexes each thread holds, and which it waits for.
 *
 * A short critical section has no pause point, and a signal seldom lands in it. So taking a
 * mutex is a place to be frozen too.
 */
#ifndef STRESS_FREEZE_LOCKS_H
#define STRESS_FREEZE_LOCKS_H

#include <pthread.h>
#include <stdbool.h>

#define MOST_HELD 8

/* Written only by its own thread. */
struct locks {
	pthread_mutex_t *_Atomic awaited;
	pthread_mutex_t *_Atomic held[MOST_HELD];
};

/* The caller's own, which last as long as it does. */
const struct locks *locks_of_caller(void);

/* Whether @waiter wants a mutex that @holder has. Exact only while @holder stands still. */
bool locks_block(const struct locks *holder, const struct locks *waiter);

/* Each thread then calls @hook whenever it has taken a mutex, with the address of that call. */
void locks_set_hook(void (*hook)(const void *site));

#endif
