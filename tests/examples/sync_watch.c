/*
 * sync_watch.c - Linked into the many-files example, in front of its system calls.
 *
 * It aborts if a descriptor is closed with writes unsynced. With FAIL_SYNC=N, the Nth sync fails.
 * None reaches the disk.
 */
#include <errno.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/uio.h>
#include <unistd.h>

#include "support/wrap.h"

WRAP(pwritev64);
WRAP(fdatasync);
WRAP(close);

static atomic_bool unsynced[1024];
static atomic_long syncs;

ssize_t wrap_pwritev64(int descriptor, const struct iovec *parts, int count, off64_t offset)
{
	atomic_store(&unsynced[descriptor], true);
	return real_pwritev64(descriptor, parts, count, offset);
}

int wrap_fdatasync(int descriptor)
{
	const char *failing = getenv("FAIL_SYNC");

	atomic_store(&unsynced[descriptor], false);
	if (!failing || atomic_fetch_add(&syncs, 1) + 1 != strtol(failing, NULL, 10))
		return 0;
	errno = EIO;
	return -1;
}

int wrap_close(int descriptor)
{
	if (descriptor >= 0 && atomic_load(&unsynced[descriptor])) {
		fputs("a descriptor was closed before its writes were synced\n", stderr);
		abort();
	}
	return real_close(descriptor);
}
