/*
 * dirty.c - A bitmap with a summary above it.
 *
 * A marker sets its bit and then checks the summary; a scan clears a summary bit
 * and then checks the bits below. All four steps are sequentially consistent, so
 * one of the two sees the other, and the summary bit ends up set.
 */
#include "frame/dirty.h"

#include "sys/memory.h"
#include "sys/pause.h"

#define GROUP_WORDS 8
#define GROUP_FRAMES (64 * GROUP_WORDS)

static uint64_t bit(size_t index)
{
	return UINT64_C(1) << index % 64;
}

static size_t mapped_bytes(const struct lfb_dirty_set *set)
{
	return set->summary_words * (64 * GROUP_WORDS + 1) * sizeof(uint64_t);
}

int lfb_dirty_open(struct lfb_dirty_set *set, const struct lfb_frames *frames)
{
	set->frames = frames;
	set->summary_words = frames->count / (64 * GROUP_FRAMES) + 1;
	set->bits = lfb_map(mapped_bytes(set));
	if (!set->bits)
		return -ENOMEM;
	set->summary = set->bits + set->summary_words * 64 * GROUP_WORDS;
	pthread_mutex_init(&set->scan_lock, NULL);
	return 0;
}

void lfb_dirty_close(struct lfb_dirty_set *set)
{
	if (set->bits)
		pthread_mutex_destroy(&set->scan_lock);
	lfb_unmap(set->bits, mapped_bytes(set));
}

void lfb_dirty_add(struct lfb_dirty_set *set, struct lfb_frame *frame)
{
	uint32_t frame_no = lfb_frame_number(set->frames, frame);
	size_t group = frame_no / GROUP_FRAMES;

	atomic_fetch_or(&frame->state, STATE_DIRTY);
	atomic_fetch_or(&set->bits[frame_no / 64], bit(frame_no));
	LFB_PAUSE(DIRTY_SET_BIT);
	if (!(atomic_load(&set->summary[group / 64]) & bit(group)))
		atomic_fetch_or(&set->summary[group / 64], bit(group));
}

void lfb_dirty_forget(struct lfb_dirty_set *set, uint32_t frame_no)
{
	struct lfb_frame *frame = &set->frames->headers[frame_no];

	store_relaxed(&frame->last_lsn, 0);
	store_relaxed(&frame->write_errno, 0);
	store_relaxed(&frame->times_spared, 0);
	/* Release pairs with lfb_recovery_lsn(): who sees 0 here sees the file's mark (D2). */
	store_release(&frame->first_lsn, 0);
	atomic_fetch_and(&set->bits[frame_no / 64], ~bit(frame_no));
}

static bool group_is_clean(const struct lfb_dirty_set *set, size_t group)
{
	for (size_t word = group * GROUP_WORDS; word < (group + 1) * GROUP_WORDS; word++)
		if (atomic_load(&set->bits[word]))
			return false;
	return true;
}

static void prune(struct lfb_dirty_set *set, size_t group)
{
	atomic_fetch_and(&set->summary[group / 64], ~bit(group));
	LFB_PAUSE(DIRTY_CLEARED_SUMMARY);
	if (!group_is_clean(set, group))
		atomic_fetch_or(&set->summary[group / 64], bit(group));
}

/* Removes the lowest set bit from @word, and returns its index. */
static size_t take_lowest(uint64_t *word)
{
	size_t index = (size_t)__builtin_ctzll(*word);

	*word &= *word - 1;
	return index;
}

/* The bits of the @index'th word that are numbered @first or more. */
static uint64_t load_from(const _Atomic uint64_t *words, size_t index, size_t first)
{
	return index < first / 64    ? 0
	       : index == first / 64 ? atomic_load(&words[index]) & -bit(first)
				     : atomic_load(&words[index]);
}

static int scan_group(struct lfb_dirty_set *set, size_t group, uint32_t first,
		      lfb_dirty_visitor *visit, void *arg)
{
	int result = 0;

	if (group_is_clean(set, group))
		prune(set, group);
	for (size_t word = group * GROUP_WORDS; word < (group + 1) * GROUP_WORDS; word++)
		for (uint64_t bits = load_from(set->bits, word, first); bits && !result;)
			result = visit(arg, (uint32_t)(word * 64 + take_lowest(&bits)));
	return result;
}

int lfb_dirty_scan(struct lfb_dirty_set *set, uint32_t first, lfb_dirty_visitor *visit, void *arg)
{
	int result = 0;

	pthread_mutex_lock(&set->scan_lock);
	for (size_t word = 0; word < set->summary_words; word++)
		for (uint64_t groups = load_from(set->summary, word, first / GROUP_FRAMES);
		     groups && !result;)
			result = scan_group(set, word * 64 + take_lowest(&groups), first, visit,
					    arg);
	pthread_mutex_unlock(&set->scan_lock);
	return result;
}

static uint32_t count_group(const struct lfb_dirty_set *set, size_t group, uint32_t first,
			    uint32_t end)
{
	int count = 0;

	for (size_t word = group * GROUP_WORDS; word < (group + 1) * GROUP_WORDS && word * 64 < end;
	     word++) {
		uint64_t bits = load_from(set->bits, word, first);

		count += __builtin_popcountll(word == end / 64 ? bits & (bit(end) - 1) : bits);
	}
	return (uint32_t)count;
}

/* It needs no lock: a scan hides only a group that was clean a moment ago. */
uint32_t lfb_dirty_count(const struct lfb_dirty_set *set, uint32_t first, uint32_t end)
{
	uint32_t count = 0;

	for (size_t word = first / GROUP_FRAMES / 64; word * 64 * GROUP_FRAMES < end; word++)
		for (uint64_t groups = load_from(set->summary, word, first / GROUP_FRAMES);
		     groups;) {
			size_t group = word * 64 + take_lowest(&groups);

			if (group * GROUP_FRAMES < end)
				count += count_group(set, group, first, end);
		}
	return count;
}
