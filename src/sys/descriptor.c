/* descriptor.c - Plugs, and the set of descriptors that a child must lose. */
#include "sys/descriptor.h"

#include <fcntl.h>
#include <pthread.h>
#include <sched.h>
#include <unistd.h>

#include "sys/base.h"

/* A word: a bit for each plug, whether they are being pulled, and how many threads need them. */
#define PLUGS 7U
#define PULLING 8U
#define ONE_USER 16U
/* Linux's default for fs.nr_open. */
#define MOST_DESCRIPTORS (1 << 20)

static _Atomic unsigned plugging;
static _Atomic uint64_t ours[MOST_DESCRIPTORS / 64];

static _Atomic uint64_t parts_used; /* A bit for each 64th of that, so a child scans little. */

static int open_plug(void)
{
	return open("/", O_PATH | O_CLOEXEC);
}

bool lfb_plug_standard(bool wait)
{
	int plug;

	for (unsigned seen = atomic_load(&plugging);
	     (seen & PULLING) || !cas(&plugging, &seen, seen + ONE_USER);
	     seen = atomic_load(&plugging)) {
		if (!wait && (seen & PULLING))
			return false;
		sched_yield();
	}
	while ((plug = open_plug()) >= 0 && plug <= STDERR_FILENO)
		atomic_fetch_or(&plugging, 1U << plug);
	if (plug >= 0)
		close(plug);
	return true;
}

void lfb_unplug_standard(void)
{
	unsigned seen = atomic_load(&plugging), next;

	do
		next = seen < 2 * ONE_USER && (seen & PLUGS) ? PULLING : seen - ONE_USER;
	while (!cas(&plugging, &seen, next));
	if (next != PULLING)
		return;
	/* The host may have put a file of its own there since, with dup2(). */
	for (int plug = 0; plug <= STDERR_FILENO; plug++)
		if ((seen >> plug & 1) && (fcntl(plug, F_GETFL) & O_PATH))
			close(plug);
	atomic_store(&plugging, 0);
}

int lfb_open_file(const char *path, int flags, mode_t mode)
{
	lfb_plug_standard(true);
	int opened = (int)TEMP_FAILURE_RETRY(open(path, flags | O_CLOEXEC, mode)), moved = opened;

	if (opened >= 0 && opened <= STDERR_FILENO) /* The host has just closed it. */
		moved = fcntl(opened, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
	int result = moved < 0 ? -errno : moved;

	if (moved >= 0 && moved < MOST_DESCRIPTORS) {
		atomic_fetch_or(&parts_used, UINT64_C(1) << moved / (MOST_DESCRIPTORS / 64));
		atomic_fetch_or(&ours[moved / 64], UINT64_C(1) << moved % 64);
	}
	if (moved != opened)
		close(opened);
	lfb_unplug_standard();
	return result;
}

void lfb_close_file(int descriptor)
{
	if (descriptor < MOST_DESCRIPTORS)
		atomic_fetch_and(&ours[descriptor / 64], ~(UINT64_C(1) << descriptor % 64));
	close(descriptor);
}

/* The numbers stay taken, so that an inherited handle can never reach a file of the child's. */
static void in_child(void)
{
	uint64_t parts = atomic_load(&parts_used);
	int plug = parts ? open_plug() : -1;

	for (int word = 0;
	     word < MOST_DESCRIPTORS / 64 && parts >> word / (MOST_DESCRIPTORS / 64 / 64); word++)
		for (uint64_t bits; (bits = atomic_load(&ours[word]));) {
			int each = word * 64 + __builtin_ctzll(bits);

			atomic_store(&ours[word], bits & (bits - 1));
			if (dup3(plug, each, O_CLOEXEC) < 0 && each != plug)
				close(each);
		}
	if (plug >= 0)
		close(plug);
	atomic_store(&plugging, 0);
}

/* At load time, so that no fork can be under way. Unloading takes the handler out. */
__attribute__((constructor)) static void watch_forks(void)
{
	pthread_atfork(NULL, NULL, in_child);
}
