/*
 * table.h - From a page's tag to its frame.
 *
 * The table is the truth. The hints in front of it are a guess that saves a hash
 * and a chain walk: unsynchronised, because the tag check catches a wrong one.
 */
#ifndef LFB_TABLE_TABLE_H
#define LFB_TABLE_TABLE_H

#include "frame/frame.h"

struct lfb_table {
	_Atomic uint32_t *hints;
	uint32_t hint_mask, bucket_count, frame_count;
	_Atomic uint64_t *buckets;
	struct lfb_frame *headers;
	uint32_t frame_bits; /* How many of a link's low bits name a frame. */
	bool sparse;	     /* It is sized for far more frames than the pool opened with. */
};

/* At least two hints a frame. */
static inline unsigned lfb_table_hint_bits(uint32_t frame_count)
{
	return log2_ceil(frame_count) + 1;
}

/*
 * Neighbouring pages get neighbouring hints, so a file that fits has no collisions. A hint
 * is a frame number XOR this key, so one that another page left nearly always reads as a
 * number past the last frame. That spares a miss the wait for a stranger's header.
 */
static inline uint32_t lfb_hint_key(struct lfb_tag tag)
{
	return (uint32_t)(tag.file_id + tag.page_no);
}

/* Any number at all: the caller checks that it is a frame's, and then that frame's tag. */
static inline uint32_t lfb_table_hint(const struct lfb_table *table, struct lfb_tag tag)
{
	uint32_t key = lfb_hint_key(tag);

	return load_relaxed(&table->hints[key & table->hint_mask]) ^ key;
}

/* For a page that was found without its hint, which will probably be mended. */
static inline void lfb_table_prefetch_hint(const struct lfb_table *table, struct lfb_tag tag,
					   uint32_t frame_no)
{
	if (lfb_table_hint(table, tag) != frame_no &&
	    !(load_relaxed(&table->headers[frame_no].state) & STATE_SATURATED))
		__builtin_prefetch(&table->hints[lfb_hint_key(tag) & table->hint_mask], 1);
}

static inline void lfb_table_set_hint(struct lfb_table *table, struct lfb_tag tag,
				      uint32_t frame_no)
{
	uint32_t key = lfb_hint_key(tag);

	if (lfb_table_hint(table, tag) != frame_no)
		store_relaxed(&table->hints[key & table->hint_mask], frame_no ^ key);
}

/*
 * Sets the hint for a page that was found without it. Two SATURATED pages that share a hint would
 * take it from each other on every hit, so the caller's count of @refusals makes that rare.
 */
void lfb_table_mend_hint(struct lfb_table *table, struct lfb_tag tag, uint32_t frame_no,
			 unsigned *refusals);

/* In a sparse table so many neighbours have neighbouring buckets, so a file touches few pages. */
#define TABLE_NEIGHBOURS 512U

static inline _Atomic uint64_t *lfb_table_bucket(const struct lfb_table *table, struct lfb_tag tag)
{
	if (unlikely(table->sparse)) {
		struct lfb_tag group = { tag.file_id, tag.page_no / TABLE_NEIGHBOURS };
		uint64_t starts = table->bucket_count - TABLE_NEIGHBOURS;

		return &table->buckets[((lfb_tag_hash(group) >> 32) * starts >> 32) +
				       tag.page_no % TABLE_NEIGHBOURS];
	}
	return &table->buckets[(lfb_tag_hash(tag) >> 32) * table->bucket_count >> 32];
}

/*
 * A link: a change counter in the high half, then a mark, then its target. A target is a frame
 * number plus one, and in the bits left over, a filter of the tags from that frame on (T5).
 */
#define LINK_TARGET_BITS 31U
#define LINK_MARK (UINT64_C(1) << LINK_TARGET_BITS)
#define LINK_TARGET (LINK_MARK - 1)
#define LINK_CHANGE (UINT64_C(1) << 32)

static inline uint32_t lfb_link_frame_mask(const struct lfb_table *table)
{
	return (UINT32_C(1) << table->frame_bits) - 1;
}

/* LFB_NO_FRAME at the end of a chain. */
static inline uint32_t lfb_link_frame(const struct lfb_table *table, uint64_t link)
{
	return ((uint32_t)link & lfb_link_frame_mask(table)) - 1;
}

static inline uint32_t lfb_link_filter(const struct lfb_table *table, uint64_t link)
{
	return (uint32_t)(link & LINK_TARGET) & ~lfb_link_frame_mask(table);
}

/* The tag's bit in a filter. It is 0, which every filter has, if no bits are left over. */
static inline uint32_t lfb_link_bit(const struct lfb_table *table, struct lfb_tag tag)
{
	uint32_t choice = (uint16_t)(lfb_tag_hash(tag) >> 16);
	uint32_t place = choice * (LINK_TARGET_BITS - table->frame_bits) >> 16;

	return (uint32_t)(UINT64_C(1) << (table->frame_bits + place) & LINK_TARGET);
}

/* At the end of a chain it fetches frame 0, so that no branch waits for the link. */
static inline void lfb_link_prefetch(const struct lfb_table *table, const _Atomic uint64_t *link)
{
	__builtin_prefetch(
		&table->headers[max_u32(lfb_link_frame(table, load_relaxed(link)) + 1, 1) - 1]);
}

int lfb_table_open(struct lfb_table *table, const struct lfb_frames *frames);
void lfb_table_close(struct lfb_table *table);
/* Chooses the size of its memory's pages, for a pool of @present frames. */
void lfb_table_fit_pages(struct lfb_table *table, uint32_t present);

/* The frame that held @tag at some moment during the call, or LFB_NO_FRAME. Lock-free. */
uint32_t lfb_table_find(struct lfb_table *table, struct lfb_counters *counts, struct lfb_tag tag);
/* Adds the caller's frame under its tag, unless another has that tag. Lock-free. */
bool lfb_table_insert(struct lfb_table *table, struct lfb_counters *counts, uint32_t frame_no);
/* Counts the writes to the head of @tag's chain. A frame that comes and goes again takes two. */
uint32_t lfb_table_changes(const struct lfb_table *table, struct lfb_tag tag);
/* Returns when the caller's CLAIMED frame is out of the table, if ever it was in. Lock-free. */
void lfb_table_remove(struct lfb_table *table, struct lfb_counters *counts, uint32_t frame_no);

#endif
