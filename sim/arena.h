/*
 * arena.h - The memory whose cache lines are modelled: all that the library allocates, and the
 * program's static variables.
 *
 * Lines are numbered from the start of each, so that no result depends on where they were mapped.
 * All other memory, such as stacks, counts as private to whoever touches it.
 */
#ifndef SIM_ARENA_H
#define SIM_ARENA_H

#include <stddef.h>
#include <stdint.h>

#define LINE_BYTES 64U
#define LINES_PER_PAGE 64U
#define ARENA_BYTES ((size_t)128 << 30)
#define NO_LINE UINT32_MAX

/* The statics take the first lines, so the arena's own first bytes go unused. */
extern char *arena_start, *statics_start;
extern size_t statics_bytes;
/* By page: one more than its node, or 0 until it is placed or touched. */
extern uint8_t *arena_homes;

static inline uint32_t line_of(const volatile void *address)
{
	uintptr_t offset = (uintptr_t)address - (uintptr_t)arena_start;

	if (offset < ARENA_BYTES)
		return (uint32_t)(offset / LINE_BYTES);
	offset = (uintptr_t)address - (uintptr_t)statics_start;
	return offset < statics_bytes ? (uint32_t)(offset / LINE_BYTES) : NO_LINE;
}

void arena_begin(void);
void arena_end(void);

/* Zeroed memory that takes room only where it is touched. Exits on failure. */
void *sparse_map(size_t bytes);

#endif
