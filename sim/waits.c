/* waits.c - A hash table with linear probing, which doubles when it is half full. */
#include "sim/waits.h"

#include <stdlib.h>

#include "kit/memory.h"
#include "sim/arena.h"
#include "sim/scheduler.h"

static struct sim_wait *table;
static size_t size, used;

static struct sim_wait *slot_for(const void *line, const void *code)
{
	uint64_t hash = ((uintptr_t)line ^ (uintptr_t)code << 24) * UINT64_C(0x9e3779b97f4a7c15);
	size_t at = (hash >> 32) % size;

	while (table[at].line && (table[at].line != line || table[at].code != code))
		at = (at + 1) % size;
	return &table[at];
}

static void resize(size_t new_size)
{
	struct sim_wait *old = table;
	size_t old_size = size;

	table = must_calloc(size = new_size, sizeof(*table));
	for (size_t i = 0; i < old_size; i++)
		if (old[i].line)
			*slot_for(old[i].line, old[i].code) = old[i];
	free(old);
}

void sim_waits_start(void)
{
	resize(1024);
}

void waits_add(const volatile void *touched, const void *code, uint64_t ps)
{
	if (!table)
		return;
	const char *address = (const char *)touched,
		   *line = address - (uintptr_t)address % LINE_BYTES;
	struct sim_wait *wait = slot_for(line, code);

	used += !wait->line;
	*wait = (struct sim_wait){ line, address, code, wait->transfers + 1,
				   wait->ns + (double)ps / PS_PER_NS };
	if (2 * used > size)
		resize(2 * size);
}

struct sim_wait *sim_waits_stop(size_t *count)
{
	struct sim_wait *waits = table;

	*count = 0;
	for (size_t i = 0; i < size; i++)
		if (waits[i].line)
			waits[(*count)++] = waits[i];
	table = NULL;
	size = used = 0;
	return waits;
}
