/*
 * move.c - An eviction, and then a load that copies from the old frame.
 *
 * In between, the page is in no frame, and a pin reads it from its file. The load is AHEAD, so a
 * pin cancels it. Either way no one waits for a move.
 *
 * Z5  The copy is published only if no one has had the page meanwhile. To come and go, a frame
 *     writes the head of its chain twice; our own entry makes three. And no fence can rise, since
 *     we hold the file's length.
 */
#include "resize/move.h"

#include <string.h>

#include "access/load.h"
#include "sys/pause.h"

/* Our own: the old frame's unlinking, if it was first, and the new one's entry. */
#define MOST_CHANGES 2U

static bool holds_clean_page(const struct lfb_frame *frame, struct lfb_tag tag, uint64_t *seen)
{
	*seen = load_acquire(&frame->state); /* Pairs with lfb_residence_publish(). */
	return state_idle(*seen) && !(*seen & STATE_DIRTY) && lfb_frame_has(frame, tag);
}

/*
 * The page's file, with its length_lock held, or NULL. Under the registry's lock, a file that has
 * had a page here is not freed. If the page is then still here, its last close has yet to begin.
 */
static struct lfb_inode *hold_file(lfb_worker *worker, uint32_t frame_no, struct lfb_tag tag,
				   uint64_t *seen)
{
	const struct lfb_frame *frame = &worker->frames->headers[frame_no];
	struct lfb_inode *inode = NULL;

	pthread_mutex_lock(&worker->files->lock);
	if (holds_clean_page(frame, tag, seen))
		inode = load_acquire(&worker->files->of_frame[frame_no]); /* Pairs with its load. */
	if (inode &&
	    (inode->read_only.id != tag.file_id || pthread_mutex_trylock(&inode->length_lock)))
		inode = NULL;
	if (inode && !holds_clean_page(frame, tag, seen)) {
		pthread_mutex_unlock(&inode->length_lock);
		inode = NULL;
	}
	pthread_mutex_unlock(&worker->files->lock);
	return inode;
}

/* To the policy it is a ring's page, spared probation, that is then hit. Relaxed: it is advice. */
static void restore_usage(struct lfb_residence_worker *worker, struct lfb_frame *frame,
			  unsigned usage)
{
	const struct lfb_ranking *ranking = &worker->shared->ranking;

	for (unsigned hits = 0; hits < usage; hits++) {
		uint64_t state = load_relaxed(&frame->state);

		if (state_usage(state) < usage &&
		    cas_relaxed(&frame->state, &state, lfb_state_used(ranking, state)))
			lfb_residence_hit(worker, frame, state);
	}
}

/* The caller has both frames CLAIMED, and gives up @to. */
static void load_copy(lfb_worker *worker, const struct lfb_want *want, uint32_t from, uint32_t to,
		      uint32_t changes, unsigned usage)
{
	struct lfb_residence *residence = worker->residence.shared;
	const struct lfb_frames *frames = worker->frames;
	struct lfb_frame *frame = &frames->headers[to];

	memcpy(lfb_frame_data(frames, to), lfb_frame_data(frames, from), frames->page_size);
	LFB_PAUSE(MOVE_COPIED_PAGE);
	if (!lfb_load_begin(worker, want, to, state_with_phase(0, PHASE_AHEAD)))
		return;
	store_relaxed(&frame->times_spared, 0); /* No stream awaits it. */
	if (lfb_table_changes(&residence->table, want->tag) - changes > MOST_CHANGES || /* Z5 */
	    !lfb_load_publish(worker, want, to, STATE_PIN)) {
		lfb_residence_drop(&worker->residence, to);
		return;
	}
	restore_usage(&worker->residence, frame, usage);
	lfb_latch_release(frame, STATE_PIN, 0);
}

bool lfb_move_page(lfb_worker *worker, uint32_t from, uint32_t to, uint64_t seen)
{
	const struct lfb_frames *frames = worker->frames;
	struct lfb_tag tag = lfb_frame_tag(&frames->headers[from]);
	uint64_t last;
	struct lfb_inode *inode = hold_file(worker, from, tag, &last);
	bool claimed = false;

	if (!inode)
		return false;
	if (lfb_residence_claim(&worker->residence, to, seen, false)) {
		struct lfb_want want = lfb_want_page(&inode->read_only, tag.page_no, LFB_UNLATCHED,
						     LFB_PIN_BULK_READ);
		uint32_t changes = lfb_table_changes(&worker->residence.shared->table, tag);

		store_relaxed(&frames->headers[to].partition,
			      (uint8_t)lfb_partition_of(frames, to));
		claimed = lfb_residence_claim(&worker->residence, from, last, false);
		if (claimed && lfb_frame_has(&frames->headers[from], tag)) /* F3 */
			load_copy(worker, &want, from, to, changes, state_usage(last));
		else
			lfb_residence_drop(&worker->residence, to);
	}
	pthread_mutex_unlock(&inode->length_lock);
	return claimed;
}
