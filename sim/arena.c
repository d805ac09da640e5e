/* arena.c - In place of src/sys/memory.c. No address is used twice in one simulation. */
#include "sim/arena.h"

#include <err.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/param.h>
#include <unistd.h>

#include "kit/memory.h"
#include "sim/sim.h"
#include "sys/memory.h"

#define PAGE_BYTES ((size_t)LINE_BYTES * LINES_PER_PAGE)

/* The linker's bounds on the program's variables. */
extern char data_start[] __asm__("__data_start"), data_end[] __asm__("_end");

char *arena_start, *statics_start;
size_t statics_bytes;
uint8_t *arena_homes;

static size_t used, block_count, live_blocks;
static struct sim_block *blocks;

void *sparse_map(size_t bytes)
{
	void *memory = mmap(NULL, bytes, PROT_READ | PROT_WRITE,
			    MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);

	if (memory == MAP_FAILED)
		err(EXIT_FAILURE, "cannot reserve %zu MB of address space", bytes >> 20);
	return memory;
}

void arena_begin(void)
{
	statics_start = data_start - (uintptr_t)data_start % PAGE_BYTES;
	used = statics_bytes = roundup((size_t)(data_end - statics_start), PAGE_BYTES);
	used = roundup(used, (size_t)64 << 20); /* So a larger program moves nothing. */
	arena_start = sparse_map(ARENA_BYTES);
	arena_homes = sparse_map(ARENA_BYTES / PAGE_BYTES);
}

void arena_end(void)
{
	if (live_blocks)
		errx(EXIT_FAILURE, "%zu of the library's blocks outlived their simulation",
		     live_blocks);
	munmap(arena_start, ARENA_BYTES);
	munmap(arena_homes, ARENA_BYTES / PAGE_BYTES);
	free(blocks);
	blocks = NULL;
	block_count = 0;
}

static int compare_to_block(const void *address, const void *element)
{
	const struct sim_block *block = element;

	return (uintptr_t)address < (uintptr_t)block->start
		       ? -1
		       : (uintptr_t)address - (uintptr_t)block->start >= block->size;
}

const struct sim_block *sim_block_of(const void *address)
{
	return blocks ? bsearch(address, blocks, block_count, sizeof(*blocks), compare_to_block)
		      : NULL;
}

static void *allocate(size_t size, size_t alignment, const void *code)
{
	size_t start = roundup(used, alignment);

	if (size > ARENA_BYTES - start)
		return NULL;
	if (powerof2(block_count))
		blocks = must(reallocarray(blocks, 2 * block_count + 1, sizeof(*blocks)));
	blocks[block_count++] = (struct sim_block){ arena_start + start, MAX(size, 1), code };
	live_blocks++;
	used = start + MAX(size, 1);
	return arena_start + start;
}

void *lfb_alloc(size_t size)
{
	return allocate(size, LINE_BYTES, __builtin_return_address(0));
}

void *lfb_map(size_t size)
{
	return allocate(size, PAGE_BYTES, __builtin_return_address(0));
}

void *lfb_map_huge(size_t size)
{
	return allocate(size, PAGE_BYTES, __builtin_return_address(0));
}

void *lfb_reserve(size_t size)
{
	return allocate(size, PAGE_BYTES, __builtin_return_address(0));
}

void lfb_prefer_huge(void *start, size_t size, bool huge)
{
	(void)start, (void)size, (void)huge;
}

void *lfb_undumped(void *memory, size_t size)
{
	(void)size;
	return memory;
}

void lfb_release(void *start, size_t size)
{
	uintptr_t page = (uintptr_t)sysconf(_SC_PAGESIZE);
	size_t skipped = -(uintptr_t)start % page;

	if (size >= skipped + page)
		madvise((char *)start + skipped, (size - skipped) / page * page, MADV_DONTNEED);
}

void lfb_unmap(void *memory, size_t size)
{
	if (!memory)
		return;
	live_blocks--;
	lfb_release(memory, size);
}

void lfb_free(void *memory)
{
	if (memory)
		lfb_unmap(memory, sim_block_of(memory)->size);
}
