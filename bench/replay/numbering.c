/* numbering.c - A hash table with linear probing, at most three quarters full. */
#include "replay/numbering.h"

#include <stdlib.h>

#include "kit/memory.h"

struct numbered_page {
	uint64_t file, page;
	uint32_t ordinal; /* The number plus one; 0 in a vacant slot. */
};

static struct numbered_page *find_slot(const struct numbering *numbering, uint64_t file,
				       uint64_t page)
{
	const uint64_t odd = UINT64_C(0x9e3779b97f4a7c15);
	uint64_t hash = (file * odd + page) * odd;

	hash = (hash ^ hash >> 32) * odd;
	for (size_t i = hash >> 32;; i++) {
		struct numbered_page *slot = &numbering->slots[i & (numbering->capacity - 1)];

		if (!slot->ordinal || (slot->page == page && slot->file == file))
			return slot;
	}
}

static void grow(struct numbering *numbering)
{
	struct numbering old = *numbering;

	numbering->capacity = old.capacity ? 2 * old.capacity : 1024;
	numbering->slots = must_calloc(numbering->capacity, sizeof(*numbering->slots));
	for (size_t i = 0; i < old.capacity; i++)
		if (old.slots[i].ordinal)
			*find_slot(numbering, old.slots[i].file, old.slots[i].page) = old.slots[i];
	free(old.slots);
}

uint32_t numbering_get(struct numbering *numbering, uint64_t file, uint64_t page)
{
	struct numbered_page *slot;

	if (numbering->count >= numbering->capacity / 4 * 3)
		grow(numbering);
	slot = find_slot(numbering, file, page);
	if (!slot->ordinal)
		*slot = (struct numbered_page){ file, page, ++numbering->count };
	return slot->ordinal - 1;
}

void numbering_free(struct numbering *numbering)
{
	free(numbering->slots);
}
