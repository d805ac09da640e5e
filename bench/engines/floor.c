/*
 * floor.c - The least that a pinning cache could do, as a bound for the others.
 *
 * A hit is an array index and two atomics, and a miss adds a bare clock. It gets
 * there by cheating: one word for every page of one file, no latches, no writes.
 * Every atomic is sequentially consistent.
 */
#include <errno.h>
#include <sched.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

#include "engines/disk.h"
#include "engines/loop.h"
#include "kit/memory.h"

/* A page's word: its frame number, these flags, and its pins. */
#define FRAME_SHIFT 32
#define RESIDENT (UINT64_C(1) << 31)
#define USED (UINT64_C(1) << 30)
#define PINS (USED - 1)

/* A frame's owner: its page number plus one, or one of these. */
#define NO_OWNER 0
#define CLAIMED UINT32_MAX

struct floor {
	struct disk disk;
	size_t page_size, frames, mapped_bytes;
	bool fits; /* Page N has frame N, so its address needs no lookup. */
	char *memory;
	_Atomic uint64_t *words;
	_Atomic uint32_t *owners;
	_Alignas(128) _Atomic uint64_t hand;
};

static char *floor_version(void)
{
	return must_format("floor %s", LFB_VERSION);
}

static bool map_memory(struct floor *floor, uint64_t pages)
{
	size_t page_bytes = floor->frames * floor->page_size, word_bytes = pages * sizeof(uint64_t);

	floor->mapped_bytes = page_bytes + word_bytes + floor->frames * sizeof(uint32_t);
	floor->memory = mmap(NULL, floor->mapped_bytes, PROT_READ | PROT_WRITE,
			     MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	if (floor->memory == MAP_FAILED)
		return fail("cannot map the floor's memory: %s", strerror(errno));
	madvise(floor->memory, floor->mapped_bytes, MADV_HUGEPAGE);
	floor->words = (void *)(floor->memory + page_bytes);
	floor->owners = (void *)(floor->memory + page_bytes + word_bytes);
	return true;
}

static void *floor_open(const struct config *config, const struct data_file *data)
{
	struct floor *floor = must(aligned_alloc(_Alignof(struct floor), sizeof(*floor)));

	*floor =
		(struct floor){ .page_size = config->page_size,
				.frames = config->pool_pages,
				.fits = config->data_pages <= config->pool_pages && !config->cold };
	if (disk_open(&floor->disk, config, data)) {
		if (map_memory(floor, config->data_pages)) {
			for (uint64_t i = 0;
			     floor->fits && i < config->data_pages && !stop_requested(); i++)
				disk_read(&floor->disk, i, floor->memory + i * floor->page_size);
			return floor;
		}
		disk_close(&floor->disk);
	}
	free(floor);
	return NULL;
}

static void floor_close(void *cache)
{
	struct floor *floor = cache;

	munmap(floor->memory, floor->mapped_bytes);
	disk_close(&floor->disk);
	free(floor);
}

static bool try_evict(_Atomic uint64_t *word)
{
	uint64_t seen = *word;

	if (seen & USED)
		*word &= ~USED;
	return !(seen & (USED | PINS)) && atomic_compare_exchange_strong(word, &seen, 0);
}

static uint64_t claim_frame(struct floor *floor)
{
	for (uint64_t tries = 1;; tries++) {
		uint64_t frame = floor->hand++ % floor->frames;
		uint32_t owner = atomic_exchange(&floor->owners[frame], CLAIMED);

		if (owner != CLAIMED) {
			if (owner == NO_OWNER || try_evict(&floor->words[owner - 1]))
				return frame;
			floor->owners[frame] = owner;
		}
		if (tries % floor->frames == 0)
			sched_yield();
	}
}

/* Loads a page that the caller has pinned, and returns its word. Racing loaders both read. */
static uint64_t load(struct floor *floor, uint64_t page_no)
{
	uint64_t frame = claim_frame(floor), placed = frame << FRAME_SHIFT | RESIDENT;

	disk_read(&floor->disk, page_no, floor->memory + frame * floor->page_size);

	uint64_t seen = floor->words[page_no];

	while (!(seen & RESIDENT) &&
	       !atomic_compare_exchange_weak(&floor->words[page_no], &seen, seen | placed))
		;
	floor->owners[frame] = seen & RESIDENT ? NO_OWNER : (uint32_t)page_no + 1;
	return seen & RESIDENT ? seen : placed;
}

LOOP_INLINE bool read_through_clock(struct client *client, struct visit *visit)
{
	struct floor *floor = client->cache;
	_Atomic uint64_t *word = &floor->words[visit->page_no];
	uint64_t seen = (*word)++;

	if (!(seen & RESIDENT)) {
		client->tally.misses++;
		seen = load(floor, visit->page_no);
	} else if (!(seen & USED)) {
		*word |= USED;
	}
	look(visit, floor->memory + (seen >> FRAME_SHIFT) * floor->page_size);
	(*word)--;
	return true;
}

LOOP_INLINE bool read_in_place(struct client *client, struct visit *visit)
{
	const struct floor *floor = client->cache;
	_Atomic uint64_t *word = &floor->words[visit->page_no];
	const char *page = floor->memory + visit->page_no * floor->page_size;

	__builtin_prefetch(page);
	(*word)++;
	look(visit, page);
	(*word)--;
	return true;
}

static void floor_perform(struct client *client, struct batch batch)
{
	if (((const struct floor *)client->cache)->fits)
		loop_perform(client, batch, read_in_place, NULL);
	else
		loop_perform(client, batch, read_through_clock, NULL);
}

const struct engine floor_engine = {
	.name = "floor",
	.version = floor_version,
	.open = floor_open,
	.close = floor_close,
	.perform = floor_perform,
};
