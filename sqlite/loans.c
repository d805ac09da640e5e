/*
 * loans.c - Makes lent memory safe for a child of fork().
 *
 * SQLite uses it without a call that could fail. A cursor would make rows of the
 * zeros in a wiped frame, so the child gets a copy. A rollback would strike the
 * parent's frames from the wal-index, so the child gets blank memory in its place.
 */
#include "loans.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/queue.h>
#include <unistd.h>

#include "pool.h"

/* A second mapping, since a child's new connections may still need the unix VFS's own. */
struct region {
	struct region *next;
	volatile void *shared;
	char *alias;
	size_t length;
};

struct loans {
	LIST_ENTRY(loans) link;

	pthread_mutex_t lock; /* Held to change the rest. Only a thread that forks contends. */
	struct region *regions;
	unsigned count;
	struct page {
		void *bytes;
		size_t size;
		lfb_page pin;
	} pages[MAX_LENT_PAGES];

	char copies[MAX_LENT_PAGES][FRAME_BYTES]; /* Reserved, since a fork handler cannot fail. */
};

static pthread_mutex_t list_lock = PTHREAD_MUTEX_INITIALIZER;
static LIST_HEAD(, loans) list;

/* ---- Forks ------------------------------------------------------------- */

static void save_before_fork(void)
{
	pthread_mutex_lock(&list_lock);
	for (struct loans *each = LIST_FIRST(&list); each; each = LIST_NEXT(each, link)) {
		pthread_mutex_lock(&each->lock);
		for (unsigned i = 0; i < each->count; i++)
			memcpy(each->copies[i], each->pages[i].bytes, each->pages[i].size);
	}
}

static void resume_after_fork(void)
{
	for (struct loans *each = LIST_FIRST(&list); each; each = LIST_NEXT(each, link))
		pthread_mutex_unlock(&each->lock);
	pthread_mutex_unlock(&list_lock);
}

static void separate_child(void)
{
	for (struct loans *each = LIST_FIRST(&list); each; each = LIST_NEXT(each, link)) {
		for (unsigned i = 0; i < each->count; i++)
			memcpy(each->pages[i].bytes, each->copies[i], each->pages[i].size);
		for (struct region *region = each->regions; region; region = region->next)
			(void)mmap(region->alias, region->length, PROT_READ | PROT_WRITE,
				   MAP_FIXED | MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
	}
	resume_after_fork();
}

static void watch_forks(void)
{
	pthread_atfork(save_before_fork, resume_after_fork, separate_child);
}

/* ---- Lifetime ---------------------------------------------------------- */

struct loans *loans_open(void)
{
	static pthread_once_t once = PTHREAD_ONCE_INIT;
	struct loans *loans = malloc(sizeof(*loans));

	if (!loans)
		return NULL;
	pthread_once(&once, watch_forks);
	pthread_mutex_init(&loans->lock, NULL);
	loans->regions = NULL;
	loans->count = 0;
	pthread_mutex_lock(&list_lock);
	LIST_INSERT_HEAD(&list, loans, link);
	pthread_mutex_unlock(&list_lock);
	return loans;
}

void loans_close(struct loans *loans)
{
	loans_take_regions(loans);
	pthread_mutex_lock(&list_lock);
	LIST_REMOVE(loans, link);
	pthread_mutex_unlock(&list_lock);
	pthread_mutex_destroy(&loans->lock);
	free(loans);
}

/* ---- Pages ------------------------------------------------------------- */

void loans_lend_page(struct loans *loans, void *bytes, size_t size, const lfb_page *pin)
{
	pthread_mutex_lock(&loans->lock);
	loans->pages[loans->count++] = (struct page){ bytes, size, *pin };
	pthread_mutex_unlock(&loans->lock);
}

bool loans_take_page(struct loans *loans, const void *bytes, lfb_page *pin)
{
	bool found = false;

	pthread_mutex_lock(&loans->lock);
	for (unsigned i = loans->count; !found && i-- > 0;) {
		found = !bytes || loans->pages[i].bytes == bytes;
		if (found) {
			*pin = loans->pages[i].pin;
			loans->pages[i] = loans->pages[--loans->count];
		}
	}
	pthread_mutex_unlock(&loans->lock);
	return found;
}

/* ---- The wal-index ----------------------------------------------------- */

volatile void *loans_lend_region(struct loans *loans, volatile void *shared, size_t size)
{
	/* The system's pages may be larger than a region. */
	size_t skew = (uintptr_t)shared % (size_t)sysconf(_SC_PAGESIZE);
	struct region *region;

	for (region = loans->regions; region; region = region->next)
		if (region->shared == shared)
			return region->alias + skew;
	region = malloc(sizeof(*region));
	if (!region)
		return NULL;
	/* An old length of 0 asks for a second mapping of the same pages. */
	char *alias = mremap((char *)(uintptr_t)shared - skew, 0, skew + size, MREMAP_MAYMOVE);

	if (alias == MAP_FAILED) { /* Emulators may refuse. Then do as stock SQLite does. */
		free(region);
		return shared;
	}
	*region = (struct region){ loans->regions, shared, alias, skew + size };
	pthread_mutex_lock(&loans->lock);
	loans->regions = region;
	pthread_mutex_unlock(&loans->lock);
	return alias + skew;
}

void loans_take_regions(struct loans *loans)
{
	struct region *region = loans->regions;

	pthread_mutex_lock(&loans->lock);
	loans->regions = NULL;
	pthread_mutex_unlock(&loans->lock);
	for (struct region *next; region; region = next) {
		next = region->next;
		munmap(region->alias, region->length);
		free(region);
	}
}
