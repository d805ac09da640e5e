/*
 * lfbuf_inline.h - The commonest hits, compiled into the caller. Nothing here is public.
 *
 * On random pages a hit is one long cache miss, and the CPU overlaps as many hits as fit in its
 * instruction window. So speed is the count of instructions, and a call would be a third of them.
 *
 * These serve a SATURATED page whose hint is right and whose latch is free. One load finds the
 * frame. A pin then fills a slot (src/frame/bias.h), or is counted in the frame's word by one CAS.
 * src/access/hit.c has the other hits, and checks this file's picture of the layouts.
 */
#ifndef LFBUF_INLINE_H
#define LFBUF_INLINE_H

#pragma GCC system_header

#ifdef __cplusplus
extern "C" {
#endif

/* Never emitted. Where a public call is not inlined, the library's plain function serves. */
#define LFB_MAY_INLINE extern __inline__ __attribute__((__gnu_inline__, __no_instrument_function__))
#define LFB_INLINE LFB_MAY_INLINE __attribute__((__always_inline__))
/* In C, gcc inlines these wherever it can, and makes a call from a function for another target. */
#if defined(__clang__) || defined(__cplusplus)
#define LFB_INLINE_CALL LFB_INLINE
#else
#define LFB_INLINE_CALL LFB_MAY_INLINE
#endif
#define LFB_LIKELY(condition) __builtin_expect(!!(condition), 1)
#ifdef LFB_PAUSE_HEADER /* Only in the project's own test builds. */
#include LFB_PAUSE_HEADER
#define LFB_INLINE_PAUSE LFB_PAUSE
#else
#define LFB_INLINE_PAUSE(point)
#endif

/* Some steps are faster in assembly, which checkers cannot see. */
#if defined(__x86_64__) && !defined(__SANITIZE_THREAD__) && !defined(LFB_PAUSE_HEADER)
#define LFB_INLINE_X86
#endif
#ifdef __has_feature
#if __has_feature(thread_sanitizer)
#undef LFB_INLINE_X86
#endif
#endif

#define LFB_PRIVATE_SLOTS 8

/* How a worker begins. What a pin in a slot writes is here, as a pointer to it would cost a tenth.
 */
struct lfb_private_worker {
	uintptr_t slots[LFB_PRIVATE_SLOTS]; /* A cache line, which scans read. */
	uint64_t slot_hits; /* The inlined ones. With one partition, @hits lacks them. */

	const uint32_t *hints;
	uint32_t hint_mask, frame_count;
	struct lfb_private_frame *headers;
	char *pages;
	size_t page_size;
	uint64_t *hits;
	size_t hits_stride; /* From one partition's count to the next; 0 if there is only one. */

	int64_t pins[LFB_EXCLUSIVE + 1]; /* By latch, but for those in slots. */
	int64_t pins_until_offer;	 /* Of a bias. */
};

struct __attribute__((__may_alias__)) lfb_private_file {
	uint64_t id;
	lfb_latch strongest_latch;
};

struct __attribute__((__may_alias__)) lfb_private_frame {
	uint64_t state, version, file_id, page_no, next, last_lsn;
	uint8_t others[15], partition;
};

/* By latch: the bits of a frame's word that a counted pin looks at, and what it adds. */
#define LFB_PRIVATE_COUNT_WATCHED(latch)                                                           \
	((latch) == LFB_SHARED	    ? UINT64_C(0x389f0080020000)                                   \
	 : (latch) == LFB_EXCLUSIVE ? UINT64_C(0x3cf900fffe0000)                                   \
				    : UINT64_C(0x38900080020000))
#define LFB_PRIVATE_COUNT_WANTED UINT64_C(0x28100000000000)
#define LFB_PRIVATE_PINS UINT64_C(0x3ffff)
#define LFB_PRIVATE_SHARERS UINT64_C(0xfffc0000)
#define LFB_PRIVATE_HOLD(latch)                                                                    \
	((latch) == LFB_SHARED	    ? UINT64_C(0x40001)                                            \
	 : (latch) == LFB_EXCLUSIVE ? UINT64_C(0x10000000001)                                      \
				    : 1)

/* The byte of the word that a pin in a slot looks at, and what it must be. */
enum { LFB_PRIVATE_SLOT_BYTE = 5, LFB_PRIVATE_SLOT_WANTED = 0x70 };

/* These masks are for the upper half of the word. */
enum {
	LFB_PRIVATE_VIEW_WATCHED = 0x389100,
	LFB_PRIVATE_VIEW_WANTED = 0x281000,
	LFB_PRIVATE_READABLE_WATCHED = 0x380100,
	LFB_PRIVATE_READABLE_WANTED = 0x280000,
};

/* The other cases. A hint is any number at all. None is "cold", or gcc takes every unpin to be. */
int lfb_private_pin(lfb_worker *worker, lfb_file *file, uint64_t page_no, lfb_latch latch,
		    lfb_page *out);
int lfb_private_unpin(lfb_worker *worker, struct lfb_frame *frame, uintptr_t holder);
int lfb_private_view(lfb_worker *worker, lfb_file *file, uint64_t page_no, lfb_view *out,
		     uint32_t hint);
int lfb_private_rouse(lfb_worker *worker, struct lfb_frame *frame);
void lfb_private_back_off(lfb_worker *worker, struct lfb_frame *frame);
void lfb_private_leave_stranger(struct lfb_frame *frame, lfb_latch latch);
void lfb_private_offer_bias(lfb_worker *worker, struct lfb_frame *frame);
int lfb_private_wake(lfb_worker *worker, struct lfb_frame *frame, lfb_latch latch);

/* As lfb_table_hint(). */
LFB_INLINE uint32_t lfb_private_hint(const struct lfb_private_worker *self, uint64_t file_id,
				     uint64_t page_no)
{
	uint32_t key = (uint32_t)(file_id + page_no);

	return __atomic_load_n(&self->hints[key & self->hint_mask], __ATOMIC_RELAXED) ^ key;
}

/*
 * Tests of a word, by a load in @order, on which compilers would spend up to four more
 * instructions. An x86 load of one byte of a word is ordered as a load of the whole is.
 */
#ifdef LFB_INLINE_X86
#define LFB_PRIVATE_COMPARE(instruction, condition, ...)                                           \
	__extension__({                                                                            \
		bool holds;                                                                        \
		__asm__ __volatile__(instruction                                                   \
				     : "=@cc" condition(holds)                                     \
				     : __VA_ARGS__                                                 \
				     : "memory");                                                  \
		LFB_LIKELY(holds);                                                                 \
	})
#define LFB_PRIVATE_IS(word, value, order)                                                         \
	LFB_PRIVATE_COMPARE("cmp {%2, %1|%1, %2}", "e", "m"(word), "r"(value))
#define LFB_PRIVATE_ZERO(word)                                                                     \
	LFB_PRIVATE_COMPARE("{cmpq $0, %1|cmp QWORD PTR %1, 0}", "e", "m"(word))
#define LFB_PRIVATE_POSITIVE(word, order)                                                          \
	LFB_PRIVATE_COMPARE("{cmpq $0, (%1)|cmp QWORD PTR [%1], 0}", "g", "r"(&(word)))
#define LFB_PRIVATE_ADMITS_SLOTS(word, order)                                                      \
	LFB_PRIVATE_COMPARE("{cmpb %2, %c3(%1)|cmp BYTE PTR [%1+%c3], %2}", "e", "r"(&(word)),     \
			    "i"(LFB_PRIVATE_SLOT_WANTED), "i"(LFB_PRIVATE_SLOT_BYTE))
#else
#define LFB_PRIVATE_IS(word, value, order) LFB_LIKELY(__atomic_load_n(&(word), order) == (value))
#define LFB_PRIVATE_ZERO(word) LFB_LIKELY((word) == 0)
#define LFB_PRIVATE_POSITIVE(word, order) LFB_LIKELY((int64_t)__atomic_load_n(&(word), order) > 0)
#define LFB_PRIVATE_ADMITS_SLOTS(word, order)                                                      \
	LFB_LIKELY((uint8_t)(__atomic_load_n(&(word), order) >> 8 * LFB_PRIVATE_SLOT_BYTE) ==      \
		   LFB_PRIVATE_SLOT_WANTED)
#endif

/* As lfb_frame_has(). */
LFB_INLINE bool lfb_private_has(const struct lfb_private_frame *frame, uint64_t file_id,
				uint64_t page_no)
{
	return LFB_PRIVATE_IS(frame->page_no, page_no, __ATOMIC_ACQUIRE) &&
	       LFB_PRIVATE_IS(frame->file_id, file_id, __ATOMIC_ACQUIRE);
}

/* Acquire pairs with lfb_residence_publish() and lfb_latch_leave_exclusive(). */
LFB_INLINE uint32_t lfb_private_upper_state(const struct lfb_private_frame *frame)
{
	return (uint32_t)(__atomic_load_n(&frame->state, __ATOMIC_ACQUIRE) >> 32);
}

/* Only its worker writes a count. Statistics read it, and need no order. */
LFB_INLINE void lfb_private_add_one(uint64_t *count)
{
#ifdef LFB_INLINE_X86
	__asm__("{addq $1, %0|add QWORD PTR %0, 1}" : "+m"(*count));
#else
	__atomic_store_n(count, __atomic_load_n(count, __ATOMIC_RELAXED) + 1, __ATOMIC_RELAXED);
#endif
}

/* A counter whose address waits for the header costs a random hit a tenth of its speed. */
LFB_INLINE void lfb_private_count_hit(struct lfb_private_worker *self,
				      const struct lfb_private_frame *frame, bool in_slot)
{
	if (in_slot)
		lfb_private_add_one(&self->slot_hits);
	if (!LFB_PRIVATE_ZERO(self->hits_stride))
		lfb_private_add_one(self->hits +
				    self->hits_stride *
					    __atomic_load_n(&frame->partition, __ATOMIC_RELAXED));
	else if (!in_slot)
		lfb_private_add_one(self->hits);
}

/*
 * What a slot holds. It is odd, and its low 38 bits tell any two frames apart. The rest is from the
 * version, so that a pin that comes too late does not hold up the frame's next page.
 */
LFB_INLINE uintptr_t lfb_private_slot_value(const void *frame, uint64_t version)
{
	return (uintptr_t)frame + 1 + (version << 38);
}

/*
 * Release pairs with the scan in bias.c. No fence follows, so a wake-up can be missed (B4).
 * The word is negative if there are sleepers, and zero in a child of fork().
 */
LFB_INLINE int lfb_private_clear_slot(lfb_worker *worker, uintptr_t *slot,
				      struct lfb_private_frame *frame)
{
	__atomic_store_n(slot, 0, __ATOMIC_RELEASE);
	LFB_INLINE_PAUSE(SLOT_CLEARED);
	__atomic_signal_fence(__ATOMIC_SEQ_CST);
	return LFB_PRIVATE_POSITIVE(frame->state, __ATOMIC_RELAXED)
		       ? 0
		       : lfb_private_rouse(worker, (struct lfb_frame *)frame);
}

/*
 * Fills a slot if it is free. Only its worker writes a slot, but one CAS is a test, a store and a
 * fence. B2: it and the pin's next load pair with the CAS and the scan in lfb_bias_drain().
 */
LFB_INLINE bool lfb_private_fill_slot(uintptr_t *slot, uintptr_t value)
{
	uintptr_t none = 0;

	return __atomic_compare_exchange_n(slot, &none, value, false, __ATOMIC_SEQ_CST,
					   __ATOMIC_RELAXED);
}

/*
 * Tries for a pin in a slot. As for a view (V2), the caller has read the @version, then a word that
 * admits one, and then the tag.
 */
LFB_INLINE bool lfb_private_take_slot(lfb_worker *worker, struct lfb_private_frame *frame,
				      uint64_t version, uintptr_t **out)
{
	uintptr_t *first = ((struct lfb_private_worker *)worker)->slots, *slot = first;
	uintptr_t value = lfb_private_slot_value(frame, version);

	LFB_INLINE_PAUSE(SLOT_CHOSEN);
	if (!LFB_LIKELY(lfb_private_fill_slot(slot, value)))
		do {
			if (++slot == first + LFB_PRIVATE_SLOTS)
				return false;
		} while (*slot || !lfb_private_fill_slot(slot, value));
	LFB_INLINE_PAUSE(SLOT_FILLED);
	*out = slot;
	if (LFB_PRIVATE_ADMITS_SLOTS(frame->state, __ATOMIC_SEQ_CST) &&
	    LFB_PRIVATE_IS(frame->version, version, __ATOMIC_RELAXED))
		return true;
	lfb_private_clear_slot(worker, slot, frame);
	return false;
}

#pragma GCC diagnostic push
/* Our fences order only views, which ThreadSanitizer does not watch. */
#pragma GCC diagnostic ignored "-Wtsan"
#pragma GCC diagnostic ignored "-Wuninitialized" /* See LFB_PRIVATE_SEEMS_SET. */
#pragma GCC diagnostic ignored "-Wmaybe-uninitialized"

/* Tries to count a pin in a word seen as @state, with the page's tag. It is to become @used. */
LFB_INLINE bool lfb_private_count_pin(lfb_worker *worker, struct lfb_private_frame *frame,
				      uint64_t state, uint64_t used, uint64_t file_id,
				      uint64_t page_no, lfb_latch latch)
{
	/* The CAS waits for all that came before it, but this does not. */
#ifdef LFB_INLINE_X86 /* CPUs that lack it ignore it. */
	__asm__("prefetchw %0" : : "m"(*(const char *)frame));
#else
	__builtin_prefetch(frame, 1);
#endif
	LFB_INLINE_PAUSE(PIN_CHECKED_TAG);
	/* Pairs with the releases in latch.h, and in lfb_private_uncount_pin(). */
	if (!LFB_LIKELY(__atomic_compare_exchange_n(&frame->state, &state,
						    used + LFB_PRIVATE_HOLD(latch), false,
						    __ATOMIC_SEQ_CST, __ATOMIC_SEQ_CST))) {
		lfb_private_back_off(worker, (struct lfb_frame *)frame);
		return false;
	}
	LFB_INLINE_PAUSE(PIN_TOOK_PIN);
	if (!LFB_LIKELY(lfb_private_has(frame, file_id, page_no))) { /* F3 */
		lfb_private_leave_stranger((struct lfb_frame *)frame, latch);
		return false;
	}
	if (latch == LFB_EXCLUSIVE)
		__atomic_thread_fence(__ATOMIC_RELEASE); /* As lfb_frame_begin_change(). */
	((struct lfb_private_worker *)worker)->pins[latch]++;
	return true;
}

/*
 * A handle names its worker and its latch in one word, which an unpin checks at one stroke.
 * For a pin in a slot it is the slot's address, and for a counted one it lies just past them.
 */
LFB_INLINE uintptr_t lfb_private_holder(const lfb_worker *worker, lfb_latch latch)
{
	return (uintptr_t)worker + LFB_PRIVATE_SLOTS * sizeof(uintptr_t) + (latch ^ LFB_SHARED);
}

LFB_INLINE int lfb_private_give(lfb_page *out, void *data, struct lfb_private_frame *frame,
				uintptr_t holder, const lfb_file *file)
{
	out->data = data;
	out->private_frame = (struct lfb_frame *)frame;
	out->private_holder = holder;
	out->private_file = file;
	return 0;
}

/* Stores nothing. Without it, gcc warns a caller that ignores an error, as no plain call would. */
#define LFB_PRIVATE_SEEMS_SET(field)                                                               \
	do {                                                                                       \
		__typeof__(field) same = (field);                                                  \
		__asm__("" : "+r"(same));                                                          \
		if (same != (field))                                                               \
			(field) = same;                                                            \
	} while (0)

/* Both try to pin the frame that a hint names. They return the handle's holder, or 0. */
LFB_INLINE uintptr_t lfb_private_hit_in_slot(lfb_worker *worker, struct lfb_private_frame *frame,
					     uint64_t version, uint64_t file_id, uint64_t page_no,
					     const char *data)
{
	uintptr_t *slot;

	if (!lfb_private_has(frame, file_id, page_no))
		return 0;
	__builtin_prefetch(data); /* The caller's read of it may have to wait for the CAS. */
	if (!LFB_LIKELY(lfb_private_take_slot(worker, frame, version, &slot)))
		return 0;
	lfb_private_count_hit((struct lfb_private_worker *)worker, frame, true);
	return (uintptr_t)slot;
}

LFB_INLINE uintptr_t lfb_private_hit_in_word(lfb_worker *worker, struct lfb_private_frame *frame,
					     uint64_t file_id, uint64_t page_no, lfb_latch latch,
					     const char *data)
{
	struct lfb_private_worker *self = (struct lfb_private_worker *)worker;
	/* Acquire pairs with lfb_residence_publish(). */
	uint64_t state = __atomic_load_n(&frame->state, __ATOMIC_ACQUIRE);

	if (!lfb_private_has(frame, file_id, page_no) ||
	    !LFB_LIKELY((state & LFB_PRIVATE_COUNT_WATCHED(latch)) == LFB_PRIVATE_COUNT_WANTED))
		return 0;
	__builtin_prefetch(data);
	if (!lfb_private_count_pin(worker, frame, state, state, file_id, page_no, latch))
		return 0;
	lfb_private_count_hit(self, frame, false);
	if (latch == LFB_SHARED && !LFB_LIKELY(--self->pins_until_offer >= 0))
		lfb_private_offer_bias(worker, (struct lfb_frame *)frame);
	return lfb_private_holder(worker, latch);
}

LFB_INLINE int lfb_private_inline_pin(lfb_worker *worker, lfb_file *file, uint64_t page_no,
				      lfb_latch latch, lfb_page *out)
{
	const struct lfb_private_worker *self = (const struct lfb_private_worker *)worker;
	const struct lfb_private_file *known = (const struct lfb_private_file *)file;
	uint64_t file_id = known->id;
	uint32_t hint = lfb_private_hint(self, file_id, page_no);
	lfb_page page; /* Only this one need be in memory. */
	int error;

	if (LFB_LIKELY(hint < self->frame_count) &&
	    LFB_LIKELY((unsigned)latch <= LFB_SHARED || latch == known->strongest_latch)) {
		struct lfb_private_frame *frame = &self->headers[hint];
		char *data = self->pages + hint * self->page_size;
		/* These acquires pair with lfb_frame_bump_version() and lfb_residence_publish(). */
		uint64_t version = latch == LFB_SHARED
					   ? __atomic_load_n(&frame->version, __ATOMIC_ACQUIRE)
					   : 0;
		uintptr_t holder = latch == LFB_SHARED && LFB_PRIVATE_ADMITS_SLOTS(frame->state,
										   __ATOMIC_ACQUIRE)
					   ? lfb_private_hit_in_slot(worker, frame, version,
								     file_id, page_no, data)
					   : lfb_private_hit_in_word(worker, frame, file_id,
								     page_no, latch, data);

		if (LFB_LIKELY(holder))
			return lfb_private_give(out, data, frame, holder, file);
	}
	error = lfb_private_pin(worker, file, page_no, latch, &page);
	if (LFB_LIKELY(!error))
		return lfb_private_give(out, page.data,
					(struct lfb_private_frame *)page.private_frame,
					page.private_holder, file);
#ifndef __clang__
	if (__builtin_object_size(out, 0) != (size_t)-1) {
		LFB_PRIVATE_SEEMS_SET(out->data);
		LFB_PRIVATE_SEEMS_SET(out->private_frame);
		LFB_PRIVATE_SEEMS_SET(out->private_holder);
		LFB_PRIVATE_SEEMS_SET(out->private_file);
	}
#endif
	return error;
}

/*
 * Whether the handle names one of this worker's slots, and that slot its frame. The first slot has
 * a test of its own, which is shorter, and which a compiler that saw the pin can drop.
 */
LFB_INLINE bool lfb_private_in_slot(const struct lfb_private_worker *self, const lfb_page *page)
{
	uintptr_t first = (uintptr_t)self->slots;

	return (LFB_LIKELY(page->private_holder == first) ||
		page->private_holder - first < sizeof(self->slots)) &&
	       LFB_LIKELY((uint32_t) * (uintptr_t *)page->private_holder ==
			  (uint32_t)(uintptr_t)page->private_frame + 1);
}

/* Whether the worker and the word both have a counted pin like this one. Our pin keeps it so. */
LFB_INLINE bool lfb_private_in_word(lfb_worker *worker, const struct lfb_private_frame *frame,
				    uintptr_t holder, lfb_latch latch)
{
	return holder == lfb_private_holder(worker, latch) &&
	       LFB_LIKELY(((struct lfb_private_worker *)worker)->pins[latch]) &&
	       LFB_LIKELY(__atomic_load_n(&frame->state, __ATOMIC_RELAXED) &
			  (latch == LFB_SHARED ? LFB_PRIVATE_SHARERS : LFB_PRIVATE_PINS));
}

/* For a pin that is counted, and not exclusive. */
LFB_INLINE int lfb_private_uncount_pin(lfb_worker *worker, struct lfb_private_frame *frame,
				       lfb_latch latch)
{
	uint64_t after;

	((struct lfb_private_worker *)worker)->pins[latch]--;
	/* Release pairs with the CAS of the next latch, write-back or eviction. */
	after = __atomic_sub_fetch(&frame->state, LFB_PRIVATE_HOLD(latch), __ATOMIC_RELEASE);
	LFB_INLINE_PAUSE(LATCH_RELEASED);
	return LFB_LIKELY((int64_t)after >= 0)
		       ? 0
		       : lfb_private_wake(worker, (struct lfb_frame *)frame, latch);
}

LFB_INLINE int lfb_private_inline_unpin(lfb_worker *worker, lfb_page *page)
{
	struct lfb_private_worker *self = (struct lfb_private_worker *)worker;
	struct lfb_private_frame *frame = (struct lfb_private_frame *)page->private_frame;
	uintptr_t holder = page->private_holder;
	bool in_slot = lfb_private_in_slot(self, page);
	int error = 0;

	page->private_holder = 0; /* First, since the latch may be what guards the handle. */
	if (LFB_LIKELY(in_slot)) {
		error = lfb_private_clear_slot(worker, (uintptr_t *)holder, frame);
	} else if (lfb_private_in_word(worker, frame, holder, LFB_SHARED)) {
		error = lfb_private_uncount_pin(worker, frame, LFB_SHARED);
	} else if (lfb_private_in_word(worker, frame, holder, LFB_UNLATCHED)) {
		error = lfb_private_uncount_pin(worker, frame, LFB_UNLATCHED);
	} else {
		error = lfb_private_unpin(worker, (struct lfb_frame *)frame, holder);
	}
	if (!LFB_LIKELY(!error))
		page->private_holder = holder;
	return error;
}

/* src/access/view.c has the protocol. */
LFB_INLINE int lfb_private_inline_view(lfb_worker *worker, lfb_file *file, uint64_t page_no,
				       lfb_view *out)
{
	struct lfb_private_worker *self = (struct lfb_private_worker *)worker;
	uint64_t file_id = *(const uint64_t *)file;
	uint32_t hint = lfb_private_hint(self, file_id, page_no);
	lfb_view view;
	int error;

	if (LFB_LIKELY(hint < self->frame_count)) {
		struct lfb_private_frame *frame = &self->headers[hint];
		/* Acquire pairs with lfb_frame_bump_version(). */
		uint64_t version = __atomic_load_n(&frame->version, __ATOMIC_ACQUIRE);

		LFB_INLINE_PAUSE(VIEW_READ_VERSION);
		if (LFB_LIKELY((lfb_private_upper_state(frame) & LFB_PRIVATE_VIEW_WATCHED) ==
			       LFB_PRIVATE_VIEW_WANTED) &&
		    lfb_private_has(frame, file_id, page_no)) {
			LFB_INLINE_PAUSE(VIEW_CHECKED_TAG);
			lfb_private_count_hit(self, frame, false);
			out->data = self->pages + hint * self->page_size;
			out->private_frame = (struct lfb_frame *)frame;
			out->private_version = version;
			out->private_file = file;
			out->private_size = self->page_size;
			return 0;
		}
	}
	error = lfb_private_view(worker, file, page_no, &view, hint);
	*out = view;
	return error;
}

LFB_INLINE bool lfb_private_inline_valid(const lfb_view *view)
{
	const struct lfb_private_frame *frame =
		(const struct lfb_private_frame *)view->private_frame;

	/* Pairs with lfb_frame_begin_change(), and keeps the caller's reads before ours. */
	__atomic_thread_fence(__ATOMIC_ACQUIRE);
	if (!LFB_LIKELY((lfb_private_upper_state(frame) & LFB_PRIVATE_READABLE_WATCHED) ==
			LFB_PRIVATE_READABLE_WANTED))
		return false;
	LFB_INLINE_PAUSE(VIEW_CHECKED_STATE);
	/* Acquire pairs with lfb_frame_bump_version(). */
	return __atomic_load_n(&frame->version, __ATOMIC_ACQUIRE) == view->private_version;
}
#pragma GCC diagnostic pop

#if defined(__OPTIMIZE__) && !defined(__OPTIMIZE_SIZE__) && !defined(LFB_NO_INLINE)
LFB_INLINE_CALL int lfb_pin(lfb_worker *worker, lfb_file *file, uint64_t page_no, lfb_latch latch,
			    lfb_page *out)
{
	return lfb_private_inline_pin(worker, file, page_no, latch, out);
}

LFB_INLINE_CALL int lfb_unpin(lfb_worker *worker, lfb_page *page)
{
	return lfb_private_inline_unpin(worker, page);
}

LFB_INLINE_CALL int lfb_view_begin(lfb_worker *worker, lfb_file *file, uint64_t page_no,
				   lfb_view *out)
{
	return lfb_private_inline_view(worker, file, page_no, out);
}

LFB_INLINE_CALL bool lfb_view_valid(const lfb_view *view)
{
	return lfb_private_inline_valid(view);
}
#endif

#ifdef __cplusplus
}
#endif

#endif
