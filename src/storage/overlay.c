/*
 * overlay.c - The two ways in which overlayfs hides that files are one.
 *
 * A file has one device in the overlay and another in its layer, and locks do not cross. And a
 * lower file with several names gets a new inode number when a writable open copies it up.
 */
#include "storage/overlay.h"

#include <linux/magic.h>
#include <sys/vfs.h>

bool lfb_on_overlay(int descriptor)
{
	struct statfs system;

	return fstatfs(descriptor, &system) == 0 && system.f_type == OVERLAYFS_SUPER_MAGIC;
}

static bool same_time(struct timespec a, struct timespec b)
{
	return a.tv_sec == b.tv_sec && a.tv_nsec == b.tv_nsec;
}

/* Files made in one tick look alike, so this marks one and looks at the other. */
static bool shows_a_mark(int marked, int other)
{
	struct stat before, seen;

	if (fstat(marked, &before) || fstat(other, &seen) || before.st_size != seen.st_size ||
	    !same_time(before.st_mtim, seen.st_mtim))
		return false;
	struct timespec times[] = { { before.st_atim.tv_sec - 2, 0 }, { .tv_nsec = UTIME_OMIT } };
	bool shows =
		futimens(marked, times) || fstat(other, &seen) || same_time(seen.st_atim, times[0]);

	times[0] = before.st_atim;
	futimens(marked, times);
	return shows;
}

bool lfb_overlay_twins(const struct lfb_handle *handle, const struct lfb_shared_file *other)
{
	const struct lfb_shared_file *file = handle->file;

	if (!other->users || (!file->on_overlay && !other->on_overlay))
		return false;
	if (lfb_same_id(other->copied_to, file->status.id))
		return true;
	if (file->status.id.device == other->status.id.device ||
	    file->status.born_ns != other->status.born_ns)
		return false;
	for (const struct lfb_descriptor *twin = atomic_load(&other->descriptors); twin;
	     twin = twin->next)
		if (twin->writable)
			return shows_a_mark(twin->number, handle->descriptor.number);
	return handle->descriptor.writable &&
	       shows_a_mark(handle->descriptor.number, atomic_load(&other->descriptors)->number);
}
