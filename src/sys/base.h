/*
 * base.h - Small words that the whole library uses.
 *
 * An atomic operation written without an ordering is sequentially consistent.
 */
#ifndef LFB_SYS_BASE_H
#define LFB_SYS_BASE_H

#include <assert.h>
#include <errno.h>
#include <stdalign.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define CACHE_LINE 64

#define likely(condition) __builtin_expect(!!(condition), 1)
#define unlikely(condition) __builtin_expect(!!(condition), 0)

#define ALWAYS_INLINE inline __attribute__((always_inline))
/* Inlines its callees. After a system call the CPU mispredicts every return, so few should remain.
 */
#define SHALLOW __attribute__((flatten))
#define NOINLINE __attribute__((noinline))

#define load_relaxed(object) atomic_load_explicit(object, memory_order_relaxed)
#define load_acquire(object) atomic_load_explicit(object, memory_order_acquire)
#define store_relaxed(object, value) atomic_store_explicit(object, value, memory_order_relaxed)
#define store_release(object, value) atomic_store_explicit(object, value, memory_order_release)
#define add_relaxed(object, value) atomic_fetch_add_explicit(object, value, memory_order_relaxed)

/* On failure both leave the current value in @expected. */
#define cas(object, expected, desired) atomic_compare_exchange_strong(object, expected, desired)
#define cas_relaxed(object, expected, desired)                                                     \
	atomic_compare_exchange_strong_explicit(object, expected, desired, memory_order_relaxed,   \
						memory_order_relaxed)

static inline uint32_t min_u32(uint32_t a, uint32_t b)
{
	return a < b ? a : b;
}

static inline uint32_t max_u32(uint32_t a, uint32_t b)
{
	return a > b ? a : b;
}

static inline uint32_t clamp_u32(uint32_t value, uint32_t low, uint32_t high)
{
	return min_u32(max_u32(value, low), high);
}

/* The exponent of the least power of two that is at least @value. */
static inline unsigned log2_ceil(uint64_t value)
{
	return value <= 1 ? 0 : 64U - (unsigned)__builtin_clzll(value - 1);
}

#endif
