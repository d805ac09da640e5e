/*
 * sets.c - Bitmaps with a summary, as for dirty frames.
 *
 * A joiner changes the file, then checks its bit, then checks the summary. A reader clears a bit
 * and then checks what it stands for. All are sequentially consistent, so one of the two sees the
 * other. Each joiner does all the steps itself, so none depends on one that is frozen.
 */
#include "file/sets.h"

#include "file/inode.h"
#include "sys/memory.h"

#define SHELF_WORDS 64U
#define SHELF_FILES (64 * SHELF_WORDS)

struct bitmap {
	_Atomic uint64_t summary, words[SHELF_WORDS];
};

struct lfb_shelf {
	struct bitmap sets[FILE_SETS];
	struct lfb_shelf *next;
	unsigned count;
	struct lfb_inode *files[SHELF_FILES];
};

static uint64_t bit(unsigned index)
{
	return UINT64_C(1) << index % 64;
}

static void set_bit(_Atomic uint64_t *word, unsigned index)
{
	if (!(atomic_load(word) & bit(index)))
		atomic_fetch_or(word, bit(index));
}

void lfb_set_join(const struct lfb_inode *inode, enum lfb_file_set set)
{
	struct bitmap *bitmap = &inode->place.shelf->sets[set];

	set_bit(&bitmap->words[inode->place.slot / 64], inode->place.slot);
	set_bit(&bitmap->summary, inode->place.slot / 64);
}

static bool belongs(const struct lfb_inode *inode, enum lfb_file_set set)
{
	switch (set) {
	case FILES_WATCHED:
		return atomic_load(&inode->has_writer) && atomic_load(&inode->watch.descriptor);
	case FILES_TO_SYNC:
		return lfb_sync_needed(inode) || atomic_load(&inode->change_refused);
	case FILES_WITH_LSN:
		return lfb_sync_oldest_lsn(inode);
	case FILES_OVERDUE:
		return atomic_load(&inode->overdue);
	default:
		return true;
	}
}

static bool stays(const struct lfb_inode *inode, enum lfb_file_set set)
{
	unsigned slot = inode->place.slot;

	if (belongs(inode, set))
		return true;
	atomic_fetch_and(&inode->place.shelf->sets[set].words[slot / 64], ~bit(slot));
	if (!belongs(inode, set))
		return false;
	lfb_set_join(inode, set);
	return true;
}

/* The lowest set bit from @first on, or SHELF_FILES. */
static unsigned next_slot(struct bitmap *bitmap, unsigned first)
{
	uint64_t words = first < SHELF_FILES ? atomic_load(&bitmap->summary) & -bit(first / 64) : 0;

	for (; words; words &= words - 1) {
		unsigned word = (unsigned)__builtin_ctzll(words);
		uint64_t bits = atomic_load(&bitmap->words[word]);

		if (!bits) {
			atomic_fetch_and(&bitmap->summary, ~bit(word));
			bits = atomic_load(&bitmap->words[word]);
		}
		if (bits)
			set_bit(&bitmap->summary, word);
		if (word == first / 64)
			bits &= -bit(first);
		if (bits)
			return word * 64 + (unsigned)__builtin_ctzll(bits);
	}
	return SHELF_FILES;
}

struct lfb_inode *lfb_set_next(struct lfb_place *cursor, enum lfb_file_set set)
{
	while (cursor->shelf) {
		struct lfb_shelf *shelf = cursor->shelf;
		unsigned slot = next_slot(&shelf->sets[set], cursor->slot);

		if (slot == SHELF_FILES) {
			*cursor = (struct lfb_place){ shelf->next, 0 };
			continue;
		}
		cursor->slot = slot + 1;
		if (stays(shelf->files[slot], set))
			return shelf->files[slot];
	}
	return NULL;
}

bool lfb_shelves_add(struct lfb_shelf **shelves, struct lfb_inode *inode)
{
	while (*shelves && (*shelves)->count == SHELF_FILES)
		shelves = &(*shelves)->next;
	if (!*shelves)
		*shelves = lfb_alloc(sizeof(**shelves));

	struct lfb_shelf *shelf = *shelves;
	unsigned word = 0;
	uint64_t vacant;

	if (!shelf)
		return false;
	while (!(vacant = ~atomic_load(&shelf->sets[FILES_OPEN].words[word])))
		word++;
	inode->place = (struct lfb_place){ shelf, word * 64 + (unsigned)__builtin_ctzll(vacant) };
	shelf->files[inode->place.slot] = inode;
	shelf->count++;
	lfb_set_join(inode, FILES_OPEN);
	return true;
}

void lfb_shelves_remove(const struct lfb_inode *inode)
{
	struct lfb_place place = inode->place;

	for (unsigned set = 0; set < FILE_SETS; set++)
		atomic_fetch_and(&place.shelf->sets[set].words[place.slot / 64], ~bit(place.slot));
	place.shelf->count--;
}

void lfb_shelves_free(struct lfb_shelf *shelves)
{
	for (struct lfb_shelf *next; shelves; shelves = next) {
		next = shelves->next;
		lfb_free(shelves);
	}
}
