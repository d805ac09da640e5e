/*
 * pause.h - Named places where a test can stop a thread inside a protocol.
 *
 * They exist only where LFB_TESTING is defined. Each name says what the thread
 * has just done.
 */
#ifndef LFB_SYS_PAUSE_H
#define LFB_SYS_PAUSE_H

#define LFB_PAUSE_POINTS(X)                                                                        \
	X(PIN_CHECKED_TAG)                                                                         \
	X(PIN_TOOK_PIN)                                                                            \
	X(SLOT_CHOSEN)                                                                             \
	X(SLOT_FILLED)                                                                             \
	X(SLOT_CLEARED)                                                                            \
	X(BIAS_OPENED)                                                                             \
	X(BIAS_CLOSED)                                                                             \
	X(BIAS_SCANNED)                                                                            \
	X(TURN_DREW_TICKET)                                                                        \
	X(LATCH_BUMPED_VERSION)                                                                    \
	X(LATCH_RELEASED)                                                                          \
	X(LATCH_ANNOUNCED_WAIT)                                                                    \
	X(WAIT_READ_WAKEUPS)                                                                       \
	X(WAIT_ANNOUNCED_SLEEP)                                                                    \
	X(WAKE_SAW_SLEEPERS)                                                                       \
	X(WAKE_SIGNALLED)                                                                          \
	X(VIEW_READ_VERSION)                                                                       \
	X(VIEW_CHECKED_TAG)                                                                        \
	X(VIEW_CHECKED_STATE)                                                                      \
	X(TABLE_READ_LINK)                                                                         \
	X(TABLE_READ_FRAME)                                                                        \
	X(TABLE_CHECKED_LINK)                                                                      \
	X(TABLE_MARKED)                                                                            \
	X(TABLE_FOUND_ABSENT)                                                                      \
	X(TABLE_FOUND_FRAME)                                                                       \
	X(LOAD_GOT_FRAME)                                                                          \
	X(LOAD_INSERTED)                                                                           \
	X(LOAD_READ_RETURNED)                                                                      \
	X(LOAD_OVERTOOK)                                                                           \
	X(LOAD_READ)                                                                               \
	X(LOAD_PUBLISHED)                                                                          \
	X(ERRAND_POSTED)                                                                           \
	X(ERRAND_ENDED)                                                                            \
	X(EVICT_CHOSE_VICTIM)                                                                      \
	X(EVICT_CLAIMED)                                                                           \
	X(EVICT_UNLINKED)                                                                          \
	X(FRAME_FREED)                                                                             \
	X(QUEUE_FOUND_CELL)                                                                        \
	X(QUEUE_FILLED_CELL)                                                                       \
	X(QUEUE_READ_CELLS)                                                                        \
	X(FREELIST_POPPED)                                                                         \
	X(FREELIST_RAISED_DEMAND)                                                                  \
	X(RECLAIM_QUEUED)                                                                          \
	X(WRITER_CHOSE_VICTIM)                                                                     \
	X(POLICY_READ_RANK)                                                                        \
	X(DIRTY_SET_BIT)                                                                           \
	X(DIRTY_CLEARED_SUMMARY)                                                                   \
	X(WRITE_CLAIMED)                                                                           \
	X(WRITE_FLUSHED_LOG)                                                                       \
	X(SPARE_CLAIMED)                                                                           \
	X(SPARE_SYNCED)                                                                            \
	X(SPARE_READ_FINISHED)                                                                     \
	X(WRITE_RETURNED)                                                                          \
	X(WRITE_MARKED_FILE)                                                                       \
	X(CHECKPOINT_LISTED_PAGES)                                                                 \
	X(CHECKPOINT_CHOSE_PAGE)                                                                   \
	X(CHECKPOINT_RAISED_WRITING)                                                               \
	X(SYNC_TOOK_CHANGES)                                                                       \
	X(MOVE_COPIED_PAGE)                                                                        \
	X(FENCE_RAISED)                                                                            \
	X(FENCE_CHECKED_TAG)                                                                       \
	X(FENCE_HELD_PAGES)

enum lfb_pause_point {
#define X(name) LFB_PAUSE_##name,
	LFB_PAUSE_POINTS(X)
#undef X
		LFB_PAUSE_POINT_COUNT
};

#ifdef LFB_TESTING
typedef void lfb_pause_hook(enum lfb_pause_point point);

/* Every thread then calls @hook at every point. NULL turns it off. */
void lfb_pause_set_hook(lfb_pause_hook *hook);
const char *lfb_pause_name(enum lfb_pause_point point);
void lfb_pause(enum lfb_pause_point point);

#define LFB_PAUSE(name) lfb_pause(LFB_PAUSE_##name)
#else
#define LFB_PAUSE(name) ((void)0)
#endif

#endif
