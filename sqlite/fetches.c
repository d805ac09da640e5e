/*
 * fetches.c - Lists lent pages, and carries their bytes across fork().
 *
 * A child finds the pool's frames wiped. Its cursors still point into them, and
 * would make rows of the zeros without a call that could fail.
 */
#include "fetches.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <sys/queue.h>

#include "pool.h"

struct fetches {
	LIST_ENTRY(fetches) link;

	pthread_mutex_t lock; /* Contended only by a thread that forks. */
	unsigned count;
	struct fetch {
		void *bytes;
		size_t size;
		lfb_page pin;
	} lent[MAX_FETCHES];

	char copies[MAX_FETCHES][FRAME_BYTES]; /* Reserved, since a fork handler cannot fail. */
};

static pthread_mutex_t list_lock = PTHREAD_MUTEX_INITIALIZER;
static LIST_HEAD(, fetches) list;

static void save_before_fork(void)
{
	pthread_mutex_lock(&list_lock);
	for (struct fetches *each = LIST_FIRST(&list); each; each = LIST_NEXT(each, link)) {
		pthread_mutex_lock(&each->lock);
		for (unsigned i = 0; i < each->count; i++)
			memcpy(each->copies[i], each->lent[i].bytes, each->lent[i].size);
	}
}

static void resume_after_fork(void)
{
	for (struct fetches *each = LIST_FIRST(&list); each; each = LIST_NEXT(each, link))
		pthread_mutex_unlock(&each->lock);
	pthread_mutex_unlock(&list_lock);
}

static void restore_in_child(void)
{
	for (struct fetches *each = LIST_FIRST(&list); each; each = LIST_NEXT(each, link))
		for (unsigned i = 0; i < each->count; i++)
			memcpy(each->lent[i].bytes, each->copies[i], each->lent[i].size);
	resume_after_fork();
}

static void watch_forks(void)
{
	pthread_atfork(save_before_fork, resume_after_fork, restore_in_child);
}

struct fetches *fetches_open(void)
{
	static pthread_once_t once = PTHREAD_ONCE_INIT;
	struct fetches *fetches = malloc(sizeof(*fetches));

	if (!fetches)
		return NULL;
	pthread_once(&once, watch_forks);
	pthread_mutex_init(&fetches->lock, NULL);
	fetches->count = 0;
	pthread_mutex_lock(&list_lock);
	LIST_INSERT_HEAD(&list, fetches, link);
	pthread_mutex_unlock(&list_lock);
	return fetches;
}

void fetches_close(struct fetches *fetches)
{
	if (!fetches)
		return;
	pthread_mutex_lock(&list_lock);
	LIST_REMOVE(fetches, link);
	pthread_mutex_unlock(&list_lock);
	pthread_mutex_destroy(&fetches->lock);
	free(fetches);
}

void fetches_add(struct fetches *fetches, void *bytes, size_t size, const lfb_page *pin)
{
	pthread_mutex_lock(&fetches->lock);
	fetches->lent[fetches->count++] = (struct fetch){ bytes, size, *pin };
	pthread_mutex_unlock(&fetches->lock);
}

bool fetches_remove(struct fetches *fetches, const void *bytes, lfb_page *pin)
{
	bool found = false;

	pthread_mutex_lock(&fetches->lock);
	for (unsigned i = fetches->count; !found && i-- > 0;) {
		found = !bytes || fetches->lent[i].bytes == bytes;
		if (found) {
			*pin = fetches->lent[i].pin;
			fetches->lent[i] = fetches->lent[--fetches->count];
		}
	}
	pthread_mutex_unlock(&fetches->lock);
	return found;
}
