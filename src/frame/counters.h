/* counters.h - What a worker counts. Only it writes them, so counting shares no cache line. */
#ifndef LFB_FRAME_COUNTERS_H
#define LFB_FRAME_COUNTERS_H

#include "sys/base.h"

/* Each is also a field of lfb_stats. Those of a common miss come first, in one cache line. */
#define LFB_COUNTERS(X)                                                                            \
	X(hits)                                                                                    \
	X(misses)                                                                                  \
	X(pages_read)                                                                              \
	X(evictions)                                                                               \
	X(buffers_alloc)                                                                           \
	X(local_allocs)                                                                            \
	X(freelist_allocs)                                                                         \
	X(pages_dirtied)                                                                           \
	X(unused_read_ahead)                                                                       \
	X(writes_by_worker)                                                                        \
	X(writes_by_reclaimer)                                                                     \
	X(writes_by_ring)                                                                          \
	X(writes_by_checkpoint)                                                                    \
	X(write_errors)                                                                            \
	X(log_flushes)                                                                             \
	X(frames_swept)                                                                            \
	X(frames_visited)                                                                          \
	X(pin_retries)                                                                             \
	X(table_retries)                                                                           \
	X(freelist_retries)                                                                        \
	X(sweep_retries)                                                                           \
	X(pin_retry_ns)                                                                            \
	X(table_retry_ns)                                                                          \
	X(freelist_retry_ns)                                                                       \
	X(sweep_retry_ns)                                                                          \
	X(latch_waits)                                                                             \
	X(io_waits)                                                                                \
	X(frame_waits)                                                                             \
	X(latch_wait_ns)                                                                           \
	X(io_wait_ns)                                                                              \
	X(frame_wait_ns)                                                                           \
	X(read_ns)                                                                                 \
	X(write_ns)                                                                                \
	X(remote_allocs)                                                                           \
	X(buffers_backend_clocksweep)                                                              \
	X(buffers_touched_freelist)                                                                \
	X(reclaimer_wakes)

/* A worker has one of these for each partition. */
struct lfb_counters {
#define X(name) _Atomic uint64_t name;
	alignas(CACHE_LINE) LFB_COUNTERS(X)
#undef X
		_Atomic uint64_t
		pages_left; /* Evicted or dropped. The other misses are resident. */
};

/* Atomic only so that a snapshot may read it; with one writer it needs no locked add. */
static inline void lfb_counter_add(_Atomic uint64_t *counter, uint64_t amount)
{
#if defined(__x86_64__) && defined(NDEBUG) && !defined(__SANITIZE_THREAD__)
	/* One instruction, where the compiler spends three on an atomic: a hit can tell. */
	__asm__("addq %1, %0" : "+m"(*(uint64_t *)counter) : "er"(amount));
#else
	store_relaxed(counter, load_relaxed(counter) + amount);
#endif
}

#define LFB_COUNT_IN(counts, partition, name, amount)                                              \
	lfb_counter_add(&(counts)[partition].name, amount)
/* Counts one event in @frame's partition. */
#define LFB_COUNT(counts, frame, name)                                                             \
	LFB_COUNT_IN(counts, load_relaxed(&(frame)->partition), name, 1)

#endif
