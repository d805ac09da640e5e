/*
 * memory.c - Per-node jemalloc arenas if the host has jemalloc, and mappings.
 *
 * Linking jemalloc would replace the host's malloc, so the library only binds to
 * it weakly. An arena serves one node's threads, so first touch keeps it local.
 */
#include "sys/memory.h"

#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "sys/base.h"
#include "sys/topology.h"

#define MAX_ARENAS 64

/* jemalloc's ABI, restated so that the library builds without its header. */
__attribute__((weak)) void *mallocx(size_t size, int flags);
__attribute__((weak)) void dallocx(void *memory, int flags);
__attribute__((weak)) int mallctl(const char *name, void *old, size_t *old_size, void *new,
				  size_t new_size);
#define MALLOCX_ZERO 0x40
#define MALLOCX_TCACHE_NONE 0x100
#define MALLOCX_ARENA(index) (((int)(index) + 1) << 20)

static bool have_jemalloc(void)
{
	return mallocx && dallocx && mallctl;
}

/* Arenas last as long as the process, and all its pools share them. */
static int local_arena_flag(void)
{
	static _Atomic int flags[MAX_ARENAS];
	_Atomic int *slot = &flags[lfb_current_node() % MAX_ARENAS];
	int flag = atomic_load(slot);
	unsigned arena;
	size_t size = sizeof(arena);

	if (!flag && mallctl("arenas.create", &arena, &size, NULL, 0) == 0 &&
	    cas(slot, &flag, MALLOCX_ARENA(arena)))
		flag = MALLOCX_ARENA(arena);
	return flag;
}

void *lfb_alloc(size_t size)
{
	void *memory;

	if (have_jemalloc())
		return mallocx(size, (int)log2_ceil(CACHE_LINE) | MALLOCX_ZERO |
					     MALLOCX_TCACHE_NONE | local_arena_flag());
	return posix_memalign(&memory, CACHE_LINE, size) ? NULL : memset(memory, 0, size);
}

void lfb_free(void *memory)
{
	if (memory && have_jemalloc())
		dallocx(memory, MALLOCX_TCACHE_NONE);
	else
		free(memory);
}

static size_t small_page(void)
{
	return (size_t)sysconf(_SC_PAGESIZE);
}

static size_t whole_pages(size_t size)
{
	return (size + small_page() - 1) & ~(small_page() - 1);
}

static void *map(size_t size, int flags)
{
	void *memory = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | flags,
			    -1, 0);

	if (memory == MAP_FAILED)
		return NULL;
	/* A page that is shared with a child would also be copied from under a direct read. */
	if (madvise(memory, size, MADV_WIPEONFORK) == 0)
		return memory;
	munmap(memory, size);
	return NULL;
}

/* Without MAP_NORESERVE, so that a pool the machine cannot back is refused now. */
void *lfb_map(size_t size)
{
	return map(size, 0);
}

void *lfb_undumped(void *memory, size_t size)
{
	if (memory)
		madvise(memory, size, MADV_DONTDUMP);
	return memory;
}

static void *map_aligned(size_t size, int flags)
{
	if (size < HUGE_PAGE || size > SIZE_MAX / 2)
		return map(size, flags);

	/* Map too much, and trim it to start on a huge page. */
	size = whole_pages(size);
	char *mapped = map(size + HUGE_PAGE, flags);
	if (!mapped)
		return NULL;
	size_t skipped = -(uintptr_t)mapped & (HUGE_PAGE - 1);
	if (skipped)
		munmap(mapped, skipped);
	munmap(mapped + skipped + size, HUGE_PAGE - skipped);
	return mapped + skipped;
}

void *lfb_map_huge(size_t size)
{
	void *memory = map_aligned(size, 0);

	if (memory && size >= HUGE_PAGE)
		madvise(memory, size, MADV_HUGEPAGE);
	return memory;
}

void *lfb_reserve(size_t size)
{
	return map_aligned(size, MAP_NORESERVE);
}

/* Whole pages, or ThreadSanitizer remembers our accesses when liburing maps the same address. */
void lfb_unmap(void *memory, size_t size)
{
	if (memory)
		munmap(memory, whole_pages(size));
}

/* A small page that two ranges share goes with the later one. */
void lfb_prefer_huge(void *start, size_t size, bool huge)
{
	size_t into_page = (uintptr_t)start % small_page();

	madvise((char *)start - into_page, (size + into_page) & ~(small_page() - 1),
		huge ? MADV_HUGEPAGE : MADV_NOHUGEPAGE);
}

void lfb_release(void *start, size_t size)
{
	size_t skipped = -(uintptr_t)start % small_page();

	if (size >= skipped + small_page())
		madvise((char *)start + skipped, (size - skipped) & ~(small_page() - 1),
			MADV_DONTNEED);
}
