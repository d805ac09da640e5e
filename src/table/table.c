/*
 * table.c - A chained hash table threaded through the buffer headers.
 *
 * Each chain is the lock-free list of Michael, "High Performance Dynamic Lock-Free
 * Hash Tables and List-Based Sets", SPAA 2002, in its form with counters, so that
 * a frame is reused at once and without a grace period.
 *
 * T1  Every write to a link raises its counter, through all the frame's lives.
 * T2  A frame's own link is marked before it is unlinked, and then never changes
 *     while it is in the chain. So an unmarked, unchanged link is still in its chain.
 * T3  Frames enter at the head, by a CAS from the value that a fruitless walk began
 *     with. So at most one frame in the table has a given tag.
 * T4  A walk unlinks every leaving frame that it meets, so no one waits for a
 *     frozen evictor.
 * T5  A link's filter has the bit of every tag from its frame on, and perhaps more:
 *     an insertion adds to the head's, and an unlinking copies a later one. So a walk
 *     ends at a link without its bit, and a miss seldom waits for a stranger's header.
 *
 * A chain's links are read and written sequentially consistently, which fence.c
 * relies on; for loads that costs no more than acquire on x86 and Arm. The counter
 * has 32 bits: a walk is misled only if it sleeps through exactly a multiple of 2^32
 * changes of one link, and the link then names the same frame.
 */
#include "table/table.h"

#include "frame/contention.h"
#include "sys/memory.h"
#include "sys/pause.h"

/* A table for up to so many times the pool, or for so few frames, may as well all be resident. */
#define SPARSE_RATIO 8U
#define LEAST_SPARSE_FRAMES 16384U

/* A hit's other loads wait for its hint, so a miss in the TLB there is worth some memory. */
static size_t hint_bytes(const struct lfb_table *table)
{
	size_t bytes = ((size_t)table->hint_mask + 1) * sizeof(*table->hints);

	return bytes == HUGE_PAGE / 2 ? HUGE_PAGE : bytes;
}

int lfb_table_open(struct lfb_table *table, const struct lfb_frames *frames)
{
	table->frame_count = frames->count;
	table->headers = frames->headers;
	table->bucket_count = 2 * frames->count;
	table->hint_mask = (uint32_t)((UINT64_C(1) << lfb_table_hint_bits(frames->count)) - 1);
	table->frame_bits = log2_ceil((uint64_t)frames->count + 1);
	table->buckets = lfb_map_huge(table->bucket_count * sizeof(*table->buckets));
	table->hints = lfb_map_huge(hint_bytes(table));
	if (!table->buckets || !table->hints)
		return -ENOMEM;
	table->sparse = frames->count >= LEAST_SPARSE_FRAMES &&
			lfb_frames_present(frames) < frames->count / SPARSE_RATIO;
	lfb_table_fit_pages(table, lfb_frames_present(frames));
	return 0;
}

void lfb_table_fit_pages(struct lfb_table *table, uint32_t present)
{
	bool huge = present >= table->frame_count / SPARSE_RATIO;

	if (!table->sparse)
		return;
	lfb_prefer_huge((void *)table->buckets, table->bucket_count * sizeof(*table->buckets),
			huge);
	lfb_prefer_huge((void *)table->hints, hint_bytes(table), huge);
}

void lfb_table_close(struct lfb_table *table)
{
	lfb_unmap(table->buckets, table->bucket_count * sizeof(*table->buckets));
	lfb_unmap(table->hints, hint_bytes(table));
}

/* The value that follows @link when it comes to point where @target does (T1). */
static uint64_t relinked(uint64_t link, uint64_t target)
{
	return ((link & ~(LINK_MARK | LINK_TARGET)) + LINK_CHANGE) | (target & LINK_TARGET);
}

static uint64_t marked(uint64_t link)
{
	return (link + LINK_CHANGE) | LINK_MARK;
}

struct walk {
	_Atomic uint64_t *bucket;
	struct lfb_tag tag;
	uint32_t bit;	/* The tag's, in a filter. */
	uint64_t head;	/* The bucket's value, as the walk found or left it. */
	uint32_t found; /* The frame with the tag; or, if the walk must start again, where. */
};

/* Takes @frame, whose link was @next, out from behind @from, whose value was @link. */
static bool unlink_frame(_Atomic uint64_t *from, uint64_t *link, struct lfb_frame *frame,
			 uint64_t next)
{
	uint64_t bypass = relinked(*link, next);

	if (!(next & LINK_MARK) && !cas(&frame->next, &next, marked(next))) /* T2 */
		return false;
	LFB_PAUSE(TABLE_MARKED);
	if (!cas(from, link, bypass))
		return false;
	*link = bypass;
	return true;
}

/* The next frame that is worth a look (T5), or LFB_NO_FRAME. */
static uint32_t follow(const struct lfb_table *table, uint64_t link, uint32_t bit)
{
	return (link & bit) == bit ? lfb_link_frame(table, link) : LFB_NO_FRAME;
}

/*
 * Returns false if the chain changed underfoot. Inlined, or the walk would be copied out through
 * memory, which costs a tenth of a miss's own work.
 */
static ALWAYS_INLINE bool try_walk(const struct lfb_table *table, struct walk *walk)
{
	_Atomic uint64_t *from = walk->bucket;
	uint64_t link = walk->head = atomic_load(from);

	while ((walk->found = follow(table, link, walk->bit)) != LFB_NO_FRAME) {
		struct lfb_frame *frame = &table->headers[walk->found];

		LFB_PAUSE(TABLE_READ_LINK);
		uint64_t next = atomic_load(&frame->next);
		bool leaving = state_leaving(atomic_load(&frame->state));
		bool matches = lfb_frame_has(frame, walk->tag);
		LFB_PAUSE(TABLE_READ_FRAME);

		/* If it is still linked, all three reads belong to this life of it (T2). */
		if (atomic_load(from) != link)
			return false;
		LFB_PAUSE(TABLE_CHECKED_LINK);

		if (leaving) { /* T4 */
			if (!unlink_frame(from, &link, frame, next))
				return false;
			if (from == walk->bucket)
				walk->head = link;
		} else if (matches) {
			break;
		} else {
			assert(!(next & LINK_MARK)); /* Only a leaving frame is marked. */
			from = &frame->next;
			link = next;
		}
	}
	return true;
}

static ALWAYS_INLINE struct walk plan_walk(struct lfb_table *table, struct lfb_tag tag)
{
	return (struct walk){ .bucket = lfb_table_bucket(table, tag),
			      .tag = tag,
			      .bit = lfb_link_bit(table, tag) };
}

/* After a walk for @tag that lost its way at @frame_no. */
static NOINLINE uint32_t walk_again(struct lfb_table *table, struct lfb_counters *counts,
				    struct lfb_tag tag, uint32_t frame_no)
{
	struct lfb_counters *here = lfb_counts_of(counts, &table->headers[frame_no]);
	struct walk walk = plan_walk(table, tag);
	LFB_TIME(&here->table_retry_ns);

	do
		lfb_count_table_retry(here, tag);
	while (!try_walk(table, &walk));
	return walk.found;
}

static ALWAYS_INLINE uint32_t walk_chain(struct lfb_table *table, struct lfb_counters *counts,
					 struct lfb_tag tag)
{
	struct walk walk = plan_walk(table, tag);

	return likely(try_walk(table, &walk)) ? walk.found
					      : walk_again(table, counts, tag, walk.found);
}

uint32_t lfb_table_find(struct lfb_table *table, struct lfb_counters *counts, struct lfb_tag tag)
{
	return walk_chain(table, counts, tag);
}

enum insertion { PRESENT, INSERTED, LOST };

static ALWAYS_INLINE enum insertion try_insert(struct lfb_table *table, uint32_t frame_no)
{
	struct lfb_frame *frame = &table->headers[frame_no];
	struct walk walk = plan_walk(table, lfb_frame_tag(frame));

	if (!try_walk(table, &walk))
		return LOST;
	if (walk.found != LFB_NO_FRAME)
		return PRESENT;
	/* Release pairs with try_walk(): who reads this then sees the old unlinking. */
	store_release(&frame->next, relinked(load_relaxed(&frame->next), walk.head));
	uint64_t filter = lfb_link_filter(table, walk.head) | walk.bit;
	uint64_t head = relinked(walk.head, filter | (frame_no + 1)); /* T5 */
	LFB_PAUSE(TABLE_FOUND_ABSENT);
	return cas(walk.bucket, &walk.head, head) ? INSERTED : LOST; /* T3 */
}

static NOINLINE bool insert_again(struct lfb_table *table, struct lfb_counters *counts,
				  uint32_t frame_no)
{
	const struct lfb_frame *frame = &table->headers[frame_no];
	struct lfb_counters *here = lfb_counts_of(counts, frame);
	enum insertion outcome;
	LFB_TIME(&here->table_retry_ns);

	do
		lfb_count_table_retry(here, lfb_probe_tag(frame));
	while ((outcome = try_insert(table, frame_no)) == LOST);
	return outcome == INSERTED;
}

bool lfb_table_insert(struct lfb_table *table, struct lfb_counters *counts, uint32_t frame_no)
{
	enum insertion outcome = try_insert(table, frame_no);

	return unlikely(outcome == LOST) ? insert_again(table, counts, frame_no)
					 : outcome == INSERTED;
}

uint32_t lfb_table_changes(const struct lfb_table *table, struct lfb_tag tag)
{
	return (uint32_t)(atomic_load(lfb_table_bucket(table, tag)) / LINK_CHANGE);
}

/*
 * A walk for the frame's own tag does it. Reaching the end means that the frame is
 * gone (T4, T5). So does finding a successor, whose own walk must have unlinked it (T3).
 */
void lfb_table_remove(struct lfb_table *table, struct lfb_counters *counts, uint32_t frame_no)
{
	walk_chain(table, counts, lfb_frame_tag(&table->headers[frame_no]));
}

static bool is_saturated(const struct lfb_table *table, uint32_t frame_no)
{
	return load_relaxed(&table->headers[frame_no].state) & STATE_SATURATED;
}

void lfb_table_mend_hint(struct lfb_table *table, struct lfb_tag tag, uint32_t frame_no,
			 unsigned *refusals)
{
	/* Keys that share a hint agree in these bits, so they name the frame, whoever wrote them.
	 */
	uint32_t holder = lfb_table_hint(table, tag) & table->hint_mask;

	if (holder != frame_no && holder < table->frame_count && is_saturated(table, frame_no) &&
	    is_saturated(table, holder) &&
	    !((lfb_hint_key(lfb_frame_tag(&table->headers[holder])) ^ lfb_hint_key(tag)) &
	      table->hint_mask) &&
	    ++*refusals % 256)
		return;
	lfb_table_set_hint(table, tag, frame_no);
}
