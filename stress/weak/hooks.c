/* hooks.c - What -fsanitize=thread makes the compiler call: from an instruction to the model. */
#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "sim/hook.h"
#include "weak/memory.h"
#include "weak/system.h"
#include "weak/threads.h"

/* What is left of an order. Without both halves it has no place in the total one. */
static unsigned weakened(int order)
{
	unsigned taken_out = running->site ? running->site->taken_out : 0;

	return order_parts(order) & ~(taken_out ? taken_out | TOTAL : 0);
}

static unsigned begin(int order, bool writes)
{
	if (running->site)
		running->site->reached_by |= sites_scenario;
	thread_step(writes && order != __ATOMIC_RELAXED);
	return weakened(order);
}

static uint64_t end(uint64_t value, bool stale)
{
	const struct site *site = running->site;

	if (tracing && site && (stale || !running->spinning))
		printf("%u %s:%d: %s: %#" PRIx64 "%s\n", running->number, site->file, site->line,
		       site->name, value, stale ? " (stale)" : "");
	running->spinning = false;
	return value;
}

static uint64_t load(struct word word, int order)
{
	if (!concurrent)
		return word_get(word);
	uint64_t value = memory_load(word, begin(order, false));
	return end(value, value != word_get(word));
}

static void store(struct word word, uint64_t value, int order)
{
	if (!concurrent) {
		word_set(word, value);
		return;
	}
	memory_store(word, value, begin(order, true));
	end(value, false);
}

static uint64_t cas(struct word word, uint64_t expected, uint64_t value, int order, int if_unequal)
{
	unsigned parts = concurrent ? begin(order, true) : 0;
	uint64_t latest = word_get(word);

	if (!concurrent) {
		word_set(word, latest == expected ? value : latest);
		return latest;
	}
	uint64_t old = memory_cas(word, expected, value, parts, weakened(if_unequal));
	end(old == expected ? value : old, old != latest);
	return old;
}

static void update(struct word word, uint64_t value, unsigned order)
{
	if (!concurrent) {
		word_set(word, value);
		return;
	}
	memory_update(word, value, order);
	end(value, false);
}

/* Stacks and static variables are left out, so that scenarios can keep notes there. */
static void plain(void *start, size_t bytes, void (*access)(struct word))
{
	if (!concurrent || !system_owns(start))
		return;
	for (size_t at = 0; at < bytes; at += 8)
		access((struct word){ (char *)start + at, bytes - at < 8 ? bytes - at : 8 });
}

#define WORD ((struct word){ word, sizeof(*word) })

#define PLAIN(name, bytes, access)                                                                 \
	HOOK(void, name##bytes, void *address)                                                     \
	{                                                                                          \
		plain(address, bytes, access);                                                     \
	}

#define PLAINS(bytes)                                                                              \
	PLAIN(read, bytes, memory_read)                                                            \
	PLAIN(write, bytes, memory_write)                                                          \
	PLAIN(unaligned_read, bytes, memory_read)                                                  \
	PLAIN(unaligned_write, bytes, memory_write)

#define UPDATER(bits, name, result)                                                                \
	HOOK(uint##bits##_t, atomic##bits##_##name, uint##bits##_t *word, uint##bits##_t value,    \
	     int order)                                                                            \
	{                                                                                          \
		unsigned parts = concurrent ? begin(order, true) : 0;                              \
		uint##bits##_t old = *word;                                                        \
		update(WORD, (uint##bits##_t)(result), parts);                                     \
		return old;                                                                        \
	}

#define SWAPPER(bits, name)                                                                        \
	HOOK(int, atomic##bits##_##name, uint##bits##_t *word, uint##bits##_t *expected,           \
	     uint##bits##_t value, int order, int if_unequal)                                      \
	{                                                                                          \
		uint##bits##_t wanted = *expected;                                                 \
		*expected = (uint##bits##_t)cas(WORD, wanted, value, order, if_unequal);           \
		return *expected == wanted;                                                        \
	}

#define ATOMICS(bits)                                                                              \
	HOOK(uint##bits##_t, atomic##bits##_load, uint##bits##_t *word, int order)                 \
	{                                                                                          \
		return (uint##bits##_t)load(WORD, order);                                          \
	}                                                                                          \
	HOOK(void, atomic##bits##_store, uint##bits##_t *word, uint##bits##_t value, int order)    \
	{                                                                                          \
		store(WORD, value, order);                                                         \
	}                                                                                          \
	HOOK(uint##bits##_t, atomic##bits##_compare_exchange_val, uint##bits##_t *word,            \
	     uint##bits##_t expected, uint##bits##_t value, int order, int if_unequal)             \
	{                                                                                          \
		return (uint##bits##_t)cas(WORD, expected, value, order, if_unequal);              \
	}                                                                                          \
	SWAPPER(bits, compare_exchange_strong)                                                     \
	SWAPPER(bits, compare_exchange_weak)                                                       \
	UPDATER(bits, exchange, value)                                                             \
	UPDATER(bits, fetch_add, old + value)                                                      \
	UPDATER(bits, fetch_sub, old - value)                                                      \
	UPDATER(bits, fetch_and, (old & value))                                                    \
	UPDATER(bits, fetch_or, old | value)                                                       \
	UPDATER(bits, fetch_xor, old ^ value)

PLAINS(1)
PLAINS(2)
PLAINS(4)
PLAINS(8)
PLAINS(16)
ATOMICS(8)
ATOMICS(16)
ATOMICS(32)
ATOMICS(64)

HOOK(void, read_range, void *start, size_t bytes)
{
	plain(start, bytes, memory_read);
}

HOOK(void, write_range, void *start, size_t bytes)
{
	plain(start, bytes, memory_write);
}

HOOK(void, atomic_thread_fence, int order)
{
	if (concurrent) {
		memory_fence(begin(order, false));
		end(0, false);
	}
}

/* Newer compilers call these three, and older ones the C library's. Neither is watched. */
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

HOOK(void, atomic_signal_fence, void)
{
}

HOOK(void, init, void)
{
}
