/* locks.c - The linker's --wrap sends every lock and unlock here. */
#include "freeze/locks.h"

#include "support/wrap.h"
#include "sys/base.h"

WRAP(pthread_mutex_lock);
WRAP(pthread_mutex_unlock);

static _Thread_local struct locks own;
static void (*_Atomic taken)(const void *site);

/* A mutex that finds no room goes unnoted, and its waiters are found by their patience. */
static void replace_held(const pthread_mutex_t *old, pthread_mutex_t *new)
{
	for (int i = 0; i < MOST_HELD; i++)
		if (load_relaxed(&own.held[i]) == old) {
			store_relaxed(&own.held[i], new);
			return;
		}
}

/*
 * Relaxed, or a sanitizer would see orderings that the library lacks. The mutex itself orders a
 * waiter's clearing of @awaited before the next holder's note, and the gate orders that note
 * before the reader's look.
 */
int wrap_pthread_mutex_lock(pthread_mutex_t *mutex)
{
	void (*hook)(const void *site) = load_relaxed(&taken);

	store_relaxed(&own.awaited, mutex);
	int error = real_pthread_mutex_lock(mutex);

	store_relaxed(&own.awaited, NULL);
	if (error)
		return error;
	replace_held(NULL, mutex);
	if (hook)
		hook(__builtin_return_address(0));
	return 0;
}

int wrap_pthread_mutex_unlock(pthread_mutex_t *mutex)
{
	replace_held(mutex, NULL);
	return real_pthread_mutex_unlock(mutex);
}

const struct locks *locks_of_caller(void)
{
	return &own;
}

bool locks_block(const struct locks *holder, const struct locks *waiter)
{
	const pthread_mutex_t *awaited = load_relaxed(&waiter->awaited);

	for (int i = 0; awaited && i < MOST_HELD; i++)
		if (load_relaxed(&holder->held[i]) == awaited)
			return true;
	return false;
}

void locks_set_hook(void (*hook)(const void *site))
{
	store_relaxed(&taken, hook);
}
