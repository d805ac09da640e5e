/*
 * lfbuf_policy_inline.h - The bodies of lfbuf_policy.h's functions. Nothing here is public.
 *
 * src/policy/policy.c checks this file's picture of the layouts. Every access is relaxed: a policy
 * only advises, and the pool's own CAS then decides.
 */
#ifndef LFBUF_POLICY_INLINE_H
#define LFBUF_POLICY_INLINE_H

#pragma GCC system_header

#ifdef __cplusplus
extern "C" {
#endif

#define LFB_PRIVATE_RANK_SHIFT 32
#define LFB_PRIVATE_LIFE_SHIFT 54
#define LFB_PRIVATE_LIVES 512U
#define LFB_PRIVATE_USAGE 7U
#define LFB_PRIVATE_PHASE UINT64_C(0x38000000000000)
#define LFB_PRIVATE_RESIDENT UINT64_C(0x28000000000000)
#define LFB_PRIVATE_SATURATED UINT64_C(0x100000000000)
#define LFB_PRIVATE_DIRTY UINT64_C(0x2000000000000)
#define LFB_PRIVATE_WRITING UINT64_C(0x4000000000000)
#define LFB_PRIVATE_SERIAL_BITS 44

static inline uint64_t lfb_ranking_word(const struct lfb_ranking *ranking, uint32_t frame_no)
{
	return __atomic_load_n(&ranking->private_headers[frame_no].state, __ATOMIC_RELAXED);
}

static inline unsigned lfb_word_rank(uint64_t word)
{
	return (unsigned)(word >> LFB_PRIVATE_RANK_SHIFT) % LFB_RANKS;
}

static inline unsigned lfb_word_usage(uint64_t word)
{
	return lfb_word_rank(word) & LFB_PRIVATE_USAGE;
}

static inline bool lfb_word_empty(uint64_t word)
{
	return !(word & LFB_PRIVATE_PHASE);
}

static inline bool lfb_word_resident(uint64_t word)
{
	return (word & LFB_PRIVATE_PHASE) == LFB_PRIVATE_RESIDENT;
}

static inline bool lfb_word_pinned(uint64_t word)
{
	return word & LFB_PRIVATE_PINS;
}

static inline bool lfb_word_idle(uint64_t word)
{
	return (word & (LFB_PRIVATE_PHASE | LFB_PRIVATE_PINS | LFB_PRIVATE_WRITING)) ==
	       LFB_PRIVATE_RESIDENT;
}

static inline bool lfb_word_dirty(uint64_t word)
{
	return word & LFB_PRIVATE_DIRTY;
}

static inline unsigned lfb_word_life(uint64_t word)
{
	return (unsigned)(word >> LFB_PRIVATE_LIFE_SHIFT) % LFB_PRIVATE_LIVES;
}

/* P5. No rank reaches the bits beside it. */
static inline uint64_t lfb_word_with_rank(uint64_t word, unsigned rank)
{
	uint64_t old = (uint64_t)(LFB_RANKS - 1) << LFB_PRIVATE_RANK_SHIFT | LFB_PRIVATE_SATURATED;

	return (word & ~old) | (uint64_t)(rank % LFB_RANKS) << LFB_PRIVATE_RANK_SHIFT;
}

static inline bool lfb_ranking_set_rank(struct lfb_ranking *ranking, uint32_t frame_no,
					uint64_t seen, unsigned rank)
{
	LFB_INLINE_PAUSE(POLICY_READ_RANK);
	return lfb_word_resident(seen) &&
	       __atomic_compare_exchange_n(&ranking->private_headers[frame_no].state, &seen,
					   lfb_word_with_rank(seen, rank), false, __ATOMIC_RELAXED,
					   __ATOMIC_RELAXED);
}

/* A clean page's LSN is 0, and then the log's own cache line is not read. */
static inline bool lfb_ranking_forces_log(const struct lfb_ranking *ranking, uint32_t frame_no)
{
	uint64_t lsn =
		__atomic_load_n(&ranking->private_headers[frame_no].last_lsn, __ATOMIC_RELAXED);

	return lsn && __atomic_load_n(ranking->private_has_log, __ATOMIC_RELAXED) &&
	       lsn > __atomic_load_n(ranking->private_durable_lsn, __ATOMIC_RELAXED);
}

static inline struct lfb_tag lfb_ranking_tag(const struct lfb_ranking *ranking, uint32_t frame_no)
{
	const struct lfb_private_frame *frame = &ranking->private_headers[frame_no];
	struct lfb_tag tag;

	tag.file_id = __atomic_load_n(&frame->file_id, __ATOMIC_RELAXED);
	tag.page_no = __atomic_load_n(&frame->page_no, __ATOMIC_RELAXED);
	return tag;
}

/* It leaves out the pool's number. The mixing is SplitMix64's, by Steele, Lea, Flood and Vigna. */
static inline uint64_t lfb_tag_hash(struct lfb_tag tag)
{
	uint64_t serial = tag.file_id % (UINT64_C(1) << LFB_PRIVATE_SERIAL_BITS);
	uint64_t hash = serial * UINT64_C(0x9e3779b97f4a7c15) + tag.page_no;

	hash = (hash ^ hash >> 30) * UINT64_C(0xbf58476d1ce4e5b9);
	return (hash ^ hash >> 27) * UINT64_C(0x94d049bb133111eb);
}

static inline unsigned lfb_ranking_partition(const struct lfb_ranking *ranking, uint32_t frame_no)
{
	return __atomic_load_n(&ranking->private_headers[frame_no].partition, __ATOMIC_RELAXED);
}

static inline void lfb_ranking_prefetch(const struct lfb_ranking *ranking, uint32_t frame_no)
{
	__builtin_prefetch(&ranking->private_headers[frame_no], 1);
}

static inline uint32_t lfb_hand_frames(const struct lfb_hand *hand)
{
	return __atomic_load_n(&hand->frame_count, __ATOMIC_RELAXED);
}

static inline uint32_t lfb_ranking_frames(const struct lfb_ranking *ranking)
{
	uint32_t frames = 0, partition;

	for (partition = 0; partition < ranking->partition_count; partition++)
		frames += lfb_hand_frames(&ranking->hands[partition]);
	return frames;
}

static inline uint64_t lfb_hand_position(const struct lfb_hand *hand)
{
	return __atomic_load_n(&hand->private_position, __ATOMIC_RELAXED);
}

static inline uint32_t lfb_hand_frame(const struct lfb_hand *hand, uint64_t position)
{
	return hand->first_frame + (uint32_t)(position % lfb_hand_frames(hand));
}

static inline uint32_t lfb_hand_after(const struct lfb_hand *hand, uint32_t frame_no)
{
	return frame_no + 1 - hand->first_frame < lfb_hand_frames(hand) ? frame_no + 1
									: hand->first_frame;
}

static inline uint32_t lfb_hand_advance(struct lfb_hand *hand, uint32_t frames)
{
	return lfb_hand_frame(
		hand, __atomic_fetch_add(&hand->private_position, frames, __ATOMIC_RELAXED));
}

static inline bool lfb_hand_move(struct lfb_hand *hand, uint64_t from, uint64_t to)
{
	return __atomic_compare_exchange_n(&hand->private_position, &from, to, false,
					   __ATOMIC_RELAXED, __ATOMIC_RELAXED);
}

static inline uint32_t lfb_sweep_step(struct lfb_sweep *sweep)
{
	uint32_t frame_no;

	if (sweep->left == 0) {
		sweep->next = lfb_hand_advance(sweep->hand, sweep->batch);
		sweep->left = sweep->batch;
	}
	frame_no = sweep->next;
	sweep->left--;
	sweep->next = lfb_hand_after(sweep->hand, frame_no);
	return frame_no;
}

static inline bool lfb_sweep_tries_anyway(struct lfb_sweep *sweep)
{
	return ++sweep->private_passed_over % 8 == 0;
}

#ifdef __cplusplus
}
#endif

#endif
