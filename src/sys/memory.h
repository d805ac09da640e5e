/* memory.h - All the memory that the library takes. Everything comes zeroed. */
#ifndef LFB_SYS_MEMORY_H
#define LFB_SYS_MEMORY_H

#include <stdbool.h>
#include <stddef.h>

#define HUGE_PAGE ((size_t)2 << 20)

/* From the calling thread's NUMA node, aligned to a cache line. NULL on failure. */
void *lfb_alloc(size_t size);
void lfb_free(void *memory);

/* For arrays that grow with the pool: untouched until used, and zero in a child of fork(). */
void *lfb_map(size_t size);
/* Likewise, in huge pages where granted: for arrays read at random. */
void *lfb_map_huge(size_t size);
/* Likewise, but the machine need not be able to back all of it, and no size of page is chosen. */
void *lfb_reserve(size_t size);
/* Keeps a mapping that will hold the host's data out of core dumps. Returns it, even NULL. */
void *lfb_undumped(void *memory, size_t size);
/* Accepts NULL. */
void lfb_unmap(void *memory, size_t size);

/* Asks for huge pages in a part of a mapping, or forbids them. */
void lfb_prefer_huge(void *start, size_t size, bool huge);
/* Gives back the system's pages that lie wholly in the range. They stay readable, as zeros. */
void lfb_release(void *start, size_t size);

/* Whether the machine would promise so much more memory. */
static inline bool lfb_could_map(size_t size)
{
	void *memory = lfb_map(size);

	lfb_unmap(memory, size);
	return memory != NULL;
}

#endif
