/*
 * hooks.c - What -fsanitize=thread makes the compiler call, in place of the sanitizer's own.
 *
 * One task runs at a time, so an atomic operation is a plain one once its line has arrived.
 */
#include <string.h>

#include "sim/arena.h"
#include "sim/caches.h"
#include "sim/hook.h"

#define CALLER __builtin_return_address(0)

#define PLAIN(name, access)                                                                        \
	HOOK(void, name, const void *address)                                                      \
	{                                                                                          \
		caches_access(address, access, CALLER);                                            \
	}

#define PLAINS(bytes)                                                                              \
	PLAIN(read##bytes, READ)                                                                   \
	PLAIN(write##bytes, WRITE)                                                                 \
	PLAIN(unaligned_read##bytes, READ)                                                         \
	PLAIN(unaligned_write##bytes, WRITE)

#define UPDATER(bits, name, result)                                                                \
	HOOK(uint##bits##_t, atomic##bits##_##name, uint##bits##_t *word, uint##bits##_t value)    \
	{                                                                                          \
		caches_access(word, UPDATE, CALLER);                                               \
		uint##bits##_t old = *word;                                                        \
		*word = (uint##bits##_t)(result);                                                  \
		return old;                                                                        \
	}

#define SWAPPER(bits, name)                                                                        \
	HOOK(int, atomic##bits##_##name, uint##bits##_t *word, uint##bits##_t *expected,           \
	     uint##bits##_t value)                                                                 \
	{                                                                                          \
		caches_access(word, UPDATE, CALLER);                                               \
		bool equal = *word == *expected;                                                   \
		*(equal ? word : expected) = equal ? value : *word;                                \
		return equal;                                                                      \
	}

/* A sequentially consistent store is an exchange on x86, and costs as much on Arm. */
#define ATOMICS(bits)                                                                              \
	HOOK(uint##bits##_t, atomic##bits##_load, const uint##bits##_t *word)                      \
	{                                                                                          \
		caches_access(word, READ, CALLER);                                                 \
		return *word;                                                                      \
	}                                                                                          \
	HOOK(void, atomic##bits##_store, uint##bits##_t *word, uint##bits##_t value, int order)    \
	{                                                                                          \
		caches_access(word, order == __ATOMIC_SEQ_CST ? UPDATE : WRITE, CALLER);           \
		*word = value;                                                                     \
	}                                                                                          \
	HOOK(uint##bits##_t, atomic##bits##_compare_exchange_val, uint##bits##_t *word,            \
	     uint##bits##_t expected, uint##bits##_t value)                                        \
	{                                                                                          \
		caches_access(word, UPDATE, CALLER);                                               \
		uint##bits##_t old = *word;                                                        \
		*word = old == expected ? value : old;                                             \
		return old;                                                                        \
	}                                                                                          \
	SWAPPER(bits, compare_exchange_strong)                                                     \
	SWAPPER(bits, compare_exchange_weak)                                                       \
	UPDATER(bits, exchange, value)                                                             \
	UPDATER(bits, fetch_add, old + value)                                                      \
	UPDATER(bits, fetch_sub, old - value)                                                      \
	UPDATER(bits, fetch_and, old &value)                                                       \
	UPDATER(bits, fetch_or, old | value)                                                       \
	UPDATER(bits, fetch_xor, old ^ value)

/* clang-format off */
PLAINS(1) PLAINS(2) PLAINS(4) PLAINS(8) PLAINS(16)
ATOMICS(8) ATOMICS(16) ATOMICS(32) ATOMICS(64)
	/* clang-format on */

	static void access_range(const void *start, size_t bytes, enum access access,
				 const void *code)
{
	/* Where private memory lies is chance, and must not decide how many lines it spans. */
	size_t skew = line_of(start) == NO_LINE ? 0 : (uintptr_t)start % LINE_BYTES;

	for (size_t at = 0; at < bytes; at += LINE_BYTES - (skew + at) % LINE_BYTES)
		caches_access((const char *)start + at, access, code);
}

HOOK(void, read_range, const void *start, size_t bytes)
{
	access_range(start, bytes, READ, CALLER);
}

HOOK(void, write_range, const void *start, size_t bytes)
{
	access_range(start, bytes, WRITE, CALLER);
}

/* Newer compilers call these three, and older ones the C library's, which cost nothing here. */
HOOK(void *, memmove, void *to, const void *from, size_t bytes)
{
	return memmove(to, from, bytes);
}

HOOK(void *, memcpy, void *to, const void *from, size_t bytes)
{
	return memmove(to, from, bytes);
}

HOOK(void *, memset, void *to, int byte, size_t bytes)
{
	return memset(to, byte, bytes);
}

/* Only a full fence is an instruction on x86, where it costs about as much as an update. */
HOOK(void, atomic_thread_fence, int order)
{
	if (order == __ATOMIC_SEQ_CST)
		caches_access(&order, UPDATE, CALLER);
}

HOOK(void, atomic_signal_fence, void)
{
}

HOOK(void, init, void)
{
}
