/*
 * room.c - Evicting what a fence need not hold.
 *
 * The call may fail, and must then have lost nothing. A clean page can simply go. A dirty one must
 * be written first, though that is almost surely wasted, so only as few are as will do.
 */
#include "maintenance/room.h"

#include "maintenance/checkpoint.h"

/* Enough for other files to work in, and soon written. */
#define MOST_LEFT_FREE 1024U

/* Returns how many frames too many it still holds. */
static uint32_t give_back_clean(struct lfb_fence *fence)
{
	_Atomic uint32_t *fenced = &fence->worker->files->frames_fenced;
	uint32_t frames = lfb_frames_present(fence->worker->frames);
	uint32_t most = frames - min_u32(frames / 4, MOST_LEFT_FREE);

	if (lfb_fence_crowds(fence, atomic_load(fenced)))
		lfb_fence_drop(fence, true);
	fence->declared = fence->held;
	uint32_t total = atomic_fetch_add(fenced, fence->held) + fence->held;

	return total > most ? min_u32(total - most, fence->held) : 0;
}

int lfb_fence_raise_leaving_room(struct lfb_fence *fence, uint64_t first)
{
	int error = lfb_fence_raise(fence, first, UINT64_MAX);
	uint32_t excess = error ? 0 : give_back_clean(fence);

	if (!excess)
		return error;
	lfb_fence_lower(fence, false);
	/* The disk may be full, and the caller about to make room on it. */
	lfb_checkpoint_some(fence->worker, fence->inode, first, excess);
	error = lfb_fence_raise(fence, first, UINT64_MAX);
	if (!error)
		give_back_clean(fence);
	return error;
}
