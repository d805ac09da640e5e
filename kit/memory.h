/* memory.h - Allocation for a program that can only stop when it fails. */
#ifndef KIT_MEMORY_H
#define KIT_MEMORY_H

#include <stddef.h>

#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))

/* Returns an allocator's result, or exits with "out of memory" if it is NULL. */
void *must(void *allocated) __attribute__((returns_nonnull));

/* A zeroed array, which may be empty. */
void *must_calloc(size_t count, size_t size) __attribute__((returns_nonnull));

/* A formatted string for the caller to free. */
char *must_format(const char *format, ...) __attribute__((format(printf, 1, 2), returns_nonnull));

#endif
