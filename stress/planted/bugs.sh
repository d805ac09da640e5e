# shellcheck shell=bash
# The bugs that `run` plants: what each is, the check that must catch it, its file in src/,
# and pairs of old and new text. Each old text must occur exactly once.

# ---- Pins and views ----

bug 'a hit does not check the tag again after its CAS' full-wrap access/hit.c \
	'return leave_stranger(worker, file, page_no, latch, out, frame);' ';'

bug 'a slow pin does not check the tag again' full-wrap access/pin.c \
	'(!lfb_frame_has(frame, want->tag)) { /* F3 */' '(false) {'

bug 'a view skips the tag check' interleave access/view.c \
	'#include "pool/error.h"' $'#include "pool/error.h"\n#define lfb_frame_has(...) true'

bug 'a view is validated by its version alone' interleave access/view.c \
	'!state_readable(load_acquire(&frame->state))' 'false'

bug 'a writer does not raise the version' interleave frame/latch.h \
	'lfb_frame_bump_version(frame);' ''

bug 'an eviction does not raise the version' interleave frame/frame.c \
	'lfb_frame_bump_version(&pool->frames[frame_no]);' ''

bug 'an eviction claims its frame without a CAS' interleave frame/frame.c \
	'!cas(&frame->state, &seen, state_claimed(seen))' \
	'atomic_store(&frame->state, state_claimed(seen)), false'

# ---- Latches and sleep ----

bug 'a cleanup latch does not wait for bare pins' interleave frame/latch.c \
	'.watched = STATE_PINS | STATE_WRITING' '.watched = STATE_BARS_EXCLUSIVE' \
	'.wanted = STATE_PIN,' ''

bug 'a waker leaves the futex word as it was' interleave frame/wait.c \
	'atomic_fetch_add(&frame->wakeups, 1);' ''

bug 'the last sharer does not wake an upgrader' interleave frame/latch.c \
	'STATE_UPGRADING ? 1 : 0' '0'

bug 'a loader wakes no one' interleave access/load.c \
	'lfb_frame_wake(frame, state);' ';'

bug 'an overtaken load is used all the same' interleave access/load.c \
	'return state_phase(state) == PHASE_LOADING;' 'return true;'

bug 'a load is kept without a CAS' interleave access/load.c \
	'!cas(&frame->state, &state, state & ~STATE_YIELDING)' \
	'(atomic_store(&frame->state, state & ~STATE_YIELDING), false)'

# ---- The page table ----

bug 'no one helps a frozen evictor' freeze table/table.c \
	'struct walk {' 'static _Thread_local uint32_t own = LFB_NO_FRAME; struct walk {' \
	'if (leaving) {' 'if (state_phase(frame->state) == PHASE_CLAIMED && walk->found != own)
		return false;
	if (leaving) {' \
	'walk_chain(worker, lfb_frame_tag(&worker->pool->frames[frame_no]));' \
	'walk_chain(worker, lfb_frame_tag(&worker->pool->frames[own = frame_no])); own = LFB_NO_FRAME;'

bug 'links have no counter' interleave table/table.c \
	'#include "sys/pause.h"' $'#include "sys/pause.h"\n#undef LINK_CHANGE\n#define LINK_CHANGE 0'

bug 'a frame is unlinked without being marked' interleave table/table.c \
	'!cas(&frame->next, &next, marked(next))' 'false'

bug 'a walk does not check its link again' interleave table/table.c \
	'atomic_load(from) != link' 'false'

bug 'two loaders of one page both win' interleave table/table.c \
	'if (walk.found != LFB_NO_FRAME)' 'if (false)'

bug "an insertion drops the rest of the chain's filter" interleave table/table.c \
	'lfb_link_filter(&worker->pool->table, walk.head) | walk.bit' 'walk.bit'

# ---- Freelists ----

bug 'a pop moves the head without a CAS' interleave reclaim/ring.c \
	'cas(&ring->head, &head, head + found)' '(ring->head = head + found, true)'

bug 'ring positions cannot wrap' interleave reclaim/ring.c \
	'(int64_t)(a - b) > 0' 'a > b'

bug 'a call to the writers leaves their futex word as it was' interleave reclaim/writers.c \
	$'return;\n\tatomic_fetch_add(&writers->calls, 1);' 'return;'

# ---- Write-back and checkpoints ----

bug 'the dirty bit is cleared after the I/O claim ends' interleave io/writeback.c \
	'lfb_frame_end_io(frame, page->error ? 0 : STATE_DIRTY);' \
	'lfb_frame_end_io(frame, 0); LFB_PAUSE(WRITE_RETURNED); frame->state &= ~STATE_DIRTY;'

bug 'a page looks clean before its file looks unsynced' interleave io/writeback.c \
	'lfb_sync_note_change(page->inode, load_relaxed(&frame->first_lsn));' \
	'uint64_t lsn = frame->first_lsn; lfb_dirty_forget(worker->pool, page->frame_no);' \
	$'\t\tlfb_dirty_forget(worker->pool, page->frame_no);' 'lfb_sync_note_change(page->inode, lsn);'

bug 'a page is written ahead of its log' interleave io/writeback.c \
	'flush_log(worker, batch);' ''

bug 'a checkpoint writes a page that is being changed' interleave file/checkpoint.c \
	'wait_for_writer(self->worker, frame);' ''

bug 'pruning the dirty set hides a newly dirty page' interleave frame/dirty.c \
	'if (!group_is_clean(set, group))' 'if (false)'

bug 'the recovery LSN forgets a sync under way' interleave file/sync.c \
	'atomic_store(&inode->syncing_lsn, lsn);' ';'

# ---- Fences and streams ----

bug 'a loader ignores the fence of a truncation' interleave access/load.c \
	'!lfb_fence_in_the_way(inode, want->tag.page_no) &&' ''

bug 'a fence does not check the tag again after its CAS' full-wrap file/range.c \
	'if (lfb_frame_has(frame, page->tag))' 'if (true)'

bug 'a cancelled read-ahead is published' interleave access/load.c \
	'state_phase(state) == PHASE_CANCELLED' 'false'
