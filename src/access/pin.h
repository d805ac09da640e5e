/* pin.h - What pins, views and streams share. */
#ifndef LFB_ACCESS_PIN_H
#define LFB_ACCESS_PIN_H

#include "frame/latch.h"
#include "pool/worker.h"

#define LFB_PIN_BULK ((unsigned)(LFB_PIN_BULK_READ | LFB_PIN_BULK_WRITE))
/* The caller's stream loaded this page, and that was its use. */
#define LFB_PIN_WAS_READ_AHEAD (1U << 31)
/* The page is loaded for a later use. */
#define LFB_PIN_PREFETCH (1U << 30)

/* A page that someone wants. */
struct lfb_want {
	lfb_file *file;
	struct lfb_tag tag;
	lfb_latch latch;
	unsigned flags;
};

static inline struct lfb_want lfb_want_page(lfb_file *file, uint64_t page_no, lfb_latch latch,
					    unsigned flags)
{
	return (struct lfb_want){ file, { file->id, page_no }, latch, flags };
}

/* The word after a use of the page. */
static inline uint64_t lfb_state_used(const lfb_pool *pool, uint64_t state)
{
	return (state & ~(STATE_QUEUED | STATE_RANK)) | pool->after_hit[state_rank(state)];
}

/* A counter whose address waits for the header costs a random hit a tenth of its speed. */
static inline void lfb_count_hit(lfb_worker *worker, const lfb_pool *pool,
				 const struct lfb_frame *frame)
{
	if (likely(pool->partition_count == 1))
		LFB_COUNT_IN(worker, 0, hits, 1);
	else
		LFB_COUNT(worker, frame, hits);
}

static inline void lfb_note_hit(lfb_worker *worker, struct lfb_frame *frame)
{
	lfb_pool *pool = worker->pool;

	lfb_count_hit(worker, pool, frame);
	if (unlikely(pool->policy->hit))
		pool->policy->hit(pool, lfb_frame_number(pool, frame));
}

/*
 * A handle names its worker and its latch in one word, which an unpin checks at one stroke.
 * For the commonest latch it is the worker's plain address.
 */
static inline uintptr_t lfb_holder(const lfb_worker *worker, lfb_latch latch)
{
	return (uintptr_t)worker + (latch ^ LFB_SHARED);
}

static inline lfb_latch lfb_page_latch(const lfb_page *page)
{
	return (lfb_latch)(page->private_holder % alignof(lfb_worker) ^ LFB_SHARED);
}

/* Hands the caller a pin that is already in the frame's word. */
static inline void lfb_give_page(lfb_worker *worker, struct lfb_frame *frame, void *data,
				 lfb_latch latch, const lfb_file *file, lfb_page *out)
{
	worker->pins[latch]++;
	*out = (lfb_page){ data, frame, lfb_holder(worker, latch), file };
}

/* Takes a pin off the worker's count. */
static inline void lfb_count_release(lfb_worker *worker, lfb_latch latch)
{
	worker->pins[latch]--;
	if (unlikely(worker->deserted) && !worker->pins[LFB_EXCLUSIVE]) {
		worker->deserted = false;
		atomic_fetch_sub(&worker->pool->deserted_workers, 1);
	}
}

/* Whether the handle, the worker and the frame all agree that the worker has this pin. */
static inline bool lfb_holds(const lfb_worker *worker, const lfb_page *page, lfb_latch latch)
{
	static const uint64_t signs[] = { [LFB_UNLATCHED] = STATE_PINS,
					  [LFB_SHARED] = STATE_SHARERS,
					  [LFB_EXCLUSIVE] = STATE_EXCLUSIVE };

	if (latch > LFB_EXCLUSIVE || page->private_holder != lfb_holder(worker, latch) ||
	    !worker->pins[latch])
		return false;
	uint64_t state = load_relaxed(&page->private_frame->state); /* Our own pin keeps it so. */
	return state_resident(state) && (state & signs[latch]);
}

/* Both explain a slip, and return its error. */
__attribute__((cold)) int lfb_refuse_handle(lfb_worker *worker, const lfb_page *page,
					    const char *action);
__attribute__((cold)) int lfb_refuse_change(lfb_worker *worker, const lfb_page *page);

/* Records why the page cannot be pinned, and returns @error. */
int lfb_want_refuse(lfb_worker *worker, const struct lfb_want *want, int error, const char *cause);
/* Returns 0, or -EINVAL or -EROFS with the reason. */
int lfb_want_check(lfb_worker *worker, const struct lfb_want *want);
/* Pins a page, whatever it takes, for a want that has been checked. */
int lfb_pin_wanted(lfb_worker *worker, const struct lfb_want *want, lfb_page *out);

/*
 * Tries to add a pin and @latch to a frame last seen resident, in a word that is to
 * become @next. Returns 0, with the pin's hold in @hold, which lacks the latch if that
 * is not free; -EAGAIN if the word has changed; or -EOVERFLOW.
 */
int lfb_pin_frame(lfb_worker *worker, struct lfb_frame *frame, uint64_t seen, uint64_t next,
		  lfb_latch latch, uint64_t *hold);

/* Both explain a latch's error. */
const char *lfb_latch_trouble(int error);
int lfb_fail_latch(lfb_worker *worker, int error, const lfb_page *page);

#endif
