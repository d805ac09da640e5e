/*
 * lfbuf_policy.h - Writing a replacement policy. This header is the manual; the built-in policies
 * use no other. docs/writing-a-policy.md walks through an example.
 *
 * A policy owns eight bits of each frame, its rank, and nominates victims. The pool does the
 * rest: it checks a nominee, cleans it, queues it or evicts it. Fill in a struct lfb_policy, and
 * give it as lfb_pool_options.custom_policy.
 *
 * P1  A nominee may stay: it can be hit, spared or fail to write. The policy must
 *     come back to it by itself.
 * P2  Any idle page may go without being nominated: through a ring, a drop, a
 *     checkpoint, or the pool's last resort.
 * P3  The low three bits of a rank are a usage count, and 0 means unused.
 * P4  A ring recycles its own pages. If they are nominated at once, it never fills.
 * P5  The pool checks every nominee, and finds a victim itself if none is any good. So a wrong
 *     choice costs time and misses, but no data. A stray pointer is beyond its help.
 * P6  In open() and close() every count of frames is that of the pool's greatest size, so size
 *     your arrays there. In between, a hand covers only the frames that its partition has now. A
 *     few pages may lie beyond it: the pool passes over such a nominee, and recycles it itself.
 *     A page that a shrink moves leaves, is admitted as a ring's is, and then gets its usage back
 *     as if by hits.
 *
 * - Every callback but open() and close() runs on any thread, concurrently, and under whatever
 *   latches that thread holds. None may call anything in lfbuf.h, or throw.
 * - The pool is lock-free only if they take no lock and allocate nothing, and if a sweep can
 *   reach any frame that a frozen thread was handling.
 * - All that you read may be stale at once, and none of it orders memory.
 * - Everything here is inlined, so a policy links with nothing. It needs gcc or clang.
 * - Names with "private" in them are no part of the promise.
 */
#ifndef LFBUF_POLICY_H
#define LFBUF_POLICY_H

#include "lfbuf.h"

#ifdef __cplusplus
extern "C" {
#endif

/* Rises whenever a layout changes. The pool refuses a compiled policy that would misread it. */
#define LFB_POLICY_VERSION 4U

#define LFB_RANKS 256U
#define LFB_MAX_PARTITIONS 256U
#define LFB_MOST_LINED_UP 16U /* In one call of line_up() or revisited(). */
#define LFB_NO_FRAME UINT32_MAX

/* ---- What a policy is given -------------------------------------------- */

/* A partition, which is a run of frames, and a clock hand over it. Write none of the fields. */
struct lfb_hand {
	uint32_t first_frame;
	uint32_t frame_count; /* A resize changes it (P6). lfb_hand_frames() reads it atomically. */
	unsigned partition;

	/* Both are counted over all laps, and relaxed: they guard nothing. */
	uint64_t private_position __attribute__((__aligned__(64)));
	uint64_t private_evictions; /* Those that workers have set out to make here. */
};

/* One thread's searches of one partition. Write only @next, @left and @fruitless. */
struct lfb_sweep {
	struct lfb_hand *hand;
	/* What remains of lfb_sweep_step()'s batch. If you never call that they are yours. */
	uint32_t next, left;
	uint32_t batch; /* How many frames it takes from the hand at a time. */
	/*
	 * Calls of nominate() since the pool last accepted a nominee, to bound a search by. A call
	 * that examines several frames adds the others.
	 */
	uint32_t fruitless;
	uint32_t queued; /* How many earlier nominees wait in the freelist, if its thread knows. */
	uint32_t private_passed_over;
};

/* A policy at work in one pool. Write only @state, and that in open(). */
struct lfb_ranking {
	const struct lfb_policy *policy;
	void *state;		/* Your own. */
	void *arg;		/* The options' policy_arg. */
	struct lfb_hand *hands; /* By partition. */
	uint32_t frame_count;	/* Above every frame's number, at any size of the pool. */
	uint32_t partition_count;

	struct lfb_private_frame *private_headers;
	const uint64_t *private_durable_lsn;
	const bool *private_has_log;
	uint16_t private_heard_ranks; /* A callback hears of hits on so many, from 0. */
	/* For each rank, the word's rank and SATURATED bits after a hit, shifted down. */
	uint16_t private_after_hit[LFB_RANKS];
};

/* Which page. A pool never gives two files the same id, and none is 0. */
struct lfb_tag {
	uint64_t file_id, page_no;
};

/* ---- What it provides -------------------------------------------------- */

/* It must outlive its pools, unchanged. lfb_pool_open() refuses a bad one, and says why. */
struct lfb_policy {
	unsigned version; /* LFB_POLICY_VERSION. It is first in every version. */
	const char *name;

	/* A new page's rank, which is not 0. One that came through a ring starts at 0 instead. */
	uint8_t first_rank;
	/* If not 0, that of a prefetched page, whose use is promised but may be a while off. */
	uint8_t prefetched_rank;
	/*
	 * What a hit makes of each rank, inside the pin's own CAS; 0 for ranks that you never use.
	 * No hit leads to 0, and hits end at a rank that stays, where they are fastest.
	 */
	uint8_t rank_after_hit[LFB_RANKS];
	/* revisited() hears of the hits that find a rank below this. */
	uint8_t revisits_below;

	/*
	 * Examines one frame of the sweep's partition. Returns it, with its present word in
	 * @seen, if it is idle and should go or if it is empty; otherwise LFB_NO_FRAME.
	 * Eight calls a frame must be enough to find a victim.
	 */
	uint32_t (*nominate)(struct lfb_ranking *ranking, struct lfb_sweep *sweep, uint64_t *seen);

	/* The rest may be NULL. */

	/* Sets ranking->state. Returns 0, or a negative errno for lfb_pool_open() to give. */
	int (*open)(struct lfb_ranking *ranking);
	/* Called if ranking->state is not NULL, even after open() failed. Pages may remain. */
	void (*close)(struct lfb_ranking *ranking);
	/* This frame's page will soon be admitted, or may soon leave: the time to prefetch. */
	void (*foresee)(struct lfb_ranking *ranking, uint32_t frame_no);
	/* A page became resident, and stays so during the call. Others may have used it already. */
	void (*admitted)(struct lfb_ranking *ranking, uint32_t frame_no, bool through_ring);
	/*
	 * The same pages but a ring's, a few of one partition at a time, for a policy that queues
	 * them. The call may come some misses later, when they are gone, or never.
	 */
	void (*line_up)(struct lfb_ranking *ranking, const uint32_t *frames, uint32_t count);
	/*
	 * For policies that need more than a rank; no hit is then inlined. After a view, the page
	 * may be gone.
	 */
	void (*hit)(struct lfb_ranking *ranking, uint32_t frame_no);
	/*
	 * Pages that were hit at a rank under @revisits_below; other hits stay as fast. It comes as
	 * line_up() does, just after it, and for its @partition, though the pages may be of any.
	 * Pages that have gone by then are left out.
	 */
	void (*revisited)(struct lfb_ranking *ranking, unsigned partition, const uint32_t *frames,
			  uint32_t count);
	/* A clean page became dirty. The caller holds its exclusive latch. */
	void (*dirtied)(struct lfb_ranking *ranking, uint32_t frame_no);
	/*
	 * A page was written back, for a checkpoint or else as a victim. It stays during the call,
	 * and its word shows it clean only afterwards. So for one page, this and dirtied()
	 * alternate; but a dirty page that is dropped just leaves.
	 */
	void (*written)(struct lfb_ranking *ranking, uint32_t frame_no, bool by_checkpoint);
	/* A nominee was passed over, for prefer_clean or for a stream. It may have gone since. */
	void (*spared)(struct lfb_ranking *ranking, uint32_t frame_no);
	/*
	 * An admitted page left. The caller owns the frame, whose tag is intact and whose last
	 * word was @last. @replaced is false for a drop and for a ring's own page.
	 */
	void (*left)(struct lfb_ranking *ranking, uint32_t frame_no, uint64_t last, bool replaced);
	/*
	 * The hands have changed their lengths: the time to work out proportions again. It also
	 * follows open() in a pool that opens below its greatest size. Calls of it never overlap.
	 */
	void (*resized)(struct lfb_ranking *ranking);
};

/* Lets `lfb-bench --policy PATH` find a struct lfb_policy in a shared object. Use it once. */
#define LFB_EXPORT_POLICY(policy) const struct lfb_policy *const lfb_exported_policy = &(policy)
/* Weak, so that several such files can also be linked into one host. */
extern const struct lfb_policy *const lfb_exported_policy
	__attribute__((__weak__, __visibility__("default")));

/* ---- What it may call. All are wait-free, and a few instructions. ------ */

/* A frame's word: its state at one instant. Here and below, @frame_no is under frame_count. */
static inline uint64_t lfb_ranking_word(const struct lfb_ranking *ranking, uint32_t frame_no);

static inline unsigned lfb_word_rank(uint64_t word);
static inline unsigned lfb_word_usage(uint64_t word); /* P3 */
/* The frame is free. One that is neither empty nor resident is changing hands. */
static inline bool lfb_word_empty(uint64_t word);
static inline bool lfb_word_resident(uint64_t word);
/* Readers of a hot page may pin it without showing here. The pool looks for those itself. */
static inline bool lfb_word_pinned(uint64_t word);
/* Resident, not pinned and not being written. */
static inline bool lfb_word_idle(uint64_t word);
static inline bool lfb_word_dirty(uint64_t word);
/* Counts the frame's pages. It wraps after some hundreds. */
static inline unsigned lfb_word_life(uint64_t word);
/* What lfb_ranking_set_rank() makes of @word. */
static inline uint64_t lfb_word_with_rank(uint64_t word, unsigned rank);

/*
 * Sets a resident page's rank, if its word is still @seen. A failure is seldom worth a retry:
 * whoever won was using the page.
 */
static inline bool lfb_ranking_set_rank(struct lfb_ranking *ranking, uint32_t frame_no,
					uint64_t seen, unsigned rank);

/* Whether writing the page now would have to wait for the log. False if it is clean. */
static inline bool lfb_ranking_forces_log(const struct lfb_ranking *ranking, uint32_t frame_no);

/* Exact in admitted(), dirtied(), written() and left(). Elsewhere it may mix two pages' tags. */
static inline struct lfb_tag lfb_ranking_tag(const struct lfb_ranking *ranking, uint32_t frame_no);
/* Use the high bits. It is the same in every pool and run, for files opened in the same order. */
static inline uint64_t lfb_tag_hash(struct lfb_tag tag);

/* For a frame that has had a page. */
static inline unsigned lfb_ranking_partition(const struct lfb_ranking *ranking, uint32_t frame_no);

/* Starts fetching the cache line that all the above read. */
static inline void lfb_ranking_prefetch(const struct lfb_ranking *ranking, uint32_t frame_no);

/* The next frame under the hand. A frozen thread's batch is just skipped for a lap. */
static inline uint32_t lfb_sweep_step(struct lfb_sweep *sweep);
/* True one time in eight: for frames that are probably not worth trying, but may be by now. */
static inline bool lfb_sweep_tries_anyway(struct lfb_sweep *sweep);

/* How many frames the hand covers now: 1 at least. And all the hands, at a load for each. */
static inline uint32_t lfb_hand_frames(const struct lfb_hand *hand);
static inline uint32_t lfb_ranking_frames(const struct lfb_ranking *ranking);

/* For moving the hand yourself. Its position counts frames, over all laps. */
static inline uint64_t lfb_hand_position(const struct lfb_hand *hand);
static inline uint32_t lfb_hand_frame(const struct lfb_hand *hand, uint64_t position);
static inline uint32_t lfb_hand_after(const struct lfb_hand *hand, uint32_t frame_no);
/* Moves it over @frames, and returns the first of them. */
static inline uint32_t lfb_hand_advance(struct lfb_hand *hand, uint32_t frames);
/* Moves it to @to, if it is still at @from. */
static inline bool lfb_hand_move(struct lfb_hand *hand, uint64_t from, uint64_t to);

#ifdef __cplusplus
}
#endif

#include "lfbuf_policy_inline.h"

#endif
