/*
 * lfbuf_inline.h - The commonest hits, compiled into the caller. Nothing here is public.
 *
 * On random pages a hit is one long cache miss, and the CPU overlaps as many hits as fit in its
 * instruction window. So speed is the count of instructions, and a call would be a third of them.
 *
 * These serve a hot page whose hint is right, and write no shared cache line. src/frame/bias.h has
 * the protocol. src/access/hit.c has the other hits, and checks this file's picture of the layouts.
 */
#ifndef LFBUF_INLINE_H
#define LFBUF_INLINE_H

#pragma GCC system_header

#ifdef __cplusplus
extern "C" {
#endif

/* Never emitted. Where a public call is not inlined, the library's plain function serves. */
#define LFB_INLINE extern __inline__ __attribute__((__gnu_inline__, __always_inline__))
#define LFB_LIKELY(condition) __builtin_expect(!!(condition), 1)
#ifdef LFB_PAUSE_HEADER /* Only in the project's own test builds. */
#include LFB_PAUSE_HEADER
#define LFB_INLINE_PAUSE LFB_PAUSE
#else
#define LFB_INLINE_PAUSE(point)
#endif

/* Two steps are faster in assembly, which checkers cannot see. */
#if defined(__x86_64__) && !defined(__SANITIZE_THREAD__) && !defined(LFB_PAUSE_HEADER)
#define LFB_INLINE_X86
#endif
#ifdef __has_feature
#if __has_feature(thread_sanitizer)
#undef LFB_INLINE_X86
#endif
#endif

/* How a worker begins. It is constant, and one cache line. */
struct lfb_private_worker {
	uintptr_t *slots;
	const uint32_t *hints;
	uint32_t hint_mask, frame_count;
	struct lfb_private_frame *headers;
	char *pages;
	size_t page_size;
	uint64_t *hits;
	size_t hits_stride; /* From one partition's count to the next; 0 if there is only one. */
};

struct __attribute__((__may_alias__)) lfb_private_frame {
	uint64_t state, version, file_id, page_no;
	uint8_t others[31], partition;
};

/* The masks are for the upper half of a frame's state. */
enum {
	LFB_PRIVATE_SLOTS = 8,
	LFB_PRIVATE_SLOT_WATCHED = 0x79700,
	LFB_PRIVATE_SLOT_WANTED = 0x31000,
	LFB_PRIVATE_VIEW_WATCHED = 0x91e0,
	LFB_PRIVATE_VIEW_WANTED = 0x10a0,
	LFB_PRIVATE_READABLE_WATCHED = 0x1e0,
	LFB_PRIVATE_READABLE_WANTED = 0xa0,
};

/* The other cases. @hint is any number at all. */
int lfb_private_pin(lfb_worker *worker, lfb_file *file, uint64_t page_no, lfb_latch latch,
		    lfb_page *out, uint32_t hint);
int lfb_private_unpin(lfb_worker *worker, lfb_page *page);
int lfb_private_view(lfb_worker *worker, lfb_file *file, uint64_t page_no, lfb_view *out,
		     uint32_t hint);
__attribute__((__cold__)) void lfb_private_rouse(struct lfb_frame *frame);

/* As lfb_table_hint(). */
LFB_INLINE uint32_t lfb_private_hint(const struct lfb_private_worker *self, uint64_t file_id,
				     uint64_t page_no)
{
	uint32_t key = (uint32_t)(file_id + page_no);

	return __atomic_load_n(&self->hints[key & self->hint_mask], __ATOMIC_RELAXED) ^ key;
}

/* As lfb_frame_has(). */
LFB_INLINE bool lfb_private_has(const struct lfb_private_frame *frame, uint64_t file_id,
				uint64_t page_no)
{
	return LFB_LIKELY(__atomic_load_n(&frame->page_no, __ATOMIC_ACQUIRE) == page_no) &&
	       LFB_LIKELY(__atomic_load_n(&frame->file_id, __ATOMIC_ACQUIRE) == file_id);
}

/* Acquire pairs with lfb_residence_publish() and lfb_latch_leave_exclusive(). */
LFB_INLINE uint32_t lfb_private_upper_state(const struct lfb_private_frame *frame)
{
	return (uint32_t)(__atomic_load_n(&frame->state, __ATOMIC_ACQUIRE) >> 32);
}

/* A counter whose address waits for the header costs a random hit a tenth of its speed. */
LFB_INLINE void lfb_private_count_hit(const struct lfb_private_worker *self,
				      const struct lfb_private_frame *frame)
{
	uint64_t *hits = self->hits;

	if (!LFB_LIKELY(self->hits_stride == 0))
		hits += self->hits_stride * __atomic_load_n(&frame->partition, __ATOMIC_RELAXED);
#ifdef LFB_INLINE_X86
	__asm__("{addq $1, %0|add %0, 1}" : "+m"(*hits));
#else
	__atomic_store_n(hits, __atomic_load_n(hits, __ATOMIC_RELAXED) + 1, __ATOMIC_RELAXED);
#endif
}

/*
 * What a slot holds. It is odd, and its low 38 bits tell any two frames apart. The rest is from the
 * tag, so that a pin that a wrong hint led to a stranger does not hold that page up.
 */
LFB_INLINE uintptr_t lfb_private_slot_value(const void *frame, uint64_t file_id, uint64_t page_no)
{
	return (uintptr_t)frame + 1 + ((file_id + page_no) << 38);
}

/* Release pairs with the scan in bias.c. No fence follows, so a wake-up can be missed (B4). */
LFB_INLINE void lfb_private_clear_slot(uintptr_t *slot, struct lfb_private_frame *frame)
{
	__atomic_store_n(slot, 0, __ATOMIC_RELEASE);
	LFB_INLINE_PAUSE(SLOT_CLEARED);
	__atomic_signal_fence(__ATOMIC_SEQ_CST);
	if (!LFB_LIKELY((int64_t)__atomic_load_n(&frame->state, __ATOMIC_RELAXED) >= 0))
		lfb_private_rouse((struct lfb_frame *)frame);
}

LFB_INLINE bool lfb_private_admits_slots(uint32_t upper_state)
{
	return LFB_LIKELY((upper_state & LFB_PRIVATE_SLOT_WATCHED) == LFB_PRIVATE_SLOT_WANTED);
}

/* Tries to take a shared pin in a slot, and leaves that in @out. Only its worker writes a slot. */
LFB_INLINE bool lfb_private_take_slot(const struct lfb_private_worker *self,
				      struct lfb_private_frame *frame, uint64_t file_id,
				      uint64_t page_no, uintptr_t **out)
{
	uintptr_t *slot = self->slots, value = lfb_private_slot_value(frame, file_id, page_no);
	/* Acquire pairs with lfb_frame_bump_version(). */
	uint64_t version = __atomic_load_n(&frame->version, __ATOMIC_ACQUIRE);

	while (!LFB_LIKELY(*slot == 0))
		if (++slot == self->slots + LFB_PRIVATE_SLOTS)
			return false;
	LFB_INLINE_PAUSE(SLOT_CHOSEN);

	/* B2. This store and the next load pair with the CAS and the scan in lfb_bias_drain(). */
#ifdef LFB_INLINE_X86 /* After an exchange, reading the slot again would stall. */
	__atomic_store_n(slot, value, __ATOMIC_RELEASE);
	__asm__ __volatile__("{lock orl $0, -64(%%rsp)|lock or DWORD PTR [rsp-64], 0}" ::
				     : "memory", "cc");
#else
	__atomic_store_n(slot, value, __ATOMIC_SEQ_CST);
#endif
	LFB_INLINE_PAUSE(SLOT_FILLED);
	*out = slot;
	if (lfb_private_admits_slots(
		    (uint32_t)(__atomic_load_n(&frame->state, __ATOMIC_SEQ_CST) >> 32)) &&
	    lfb_private_has(frame, file_id, page_no) &&
	    /* The slot does not hold a stranger, which may since have made way for this page. */
	    LFB_LIKELY(__atomic_load_n(&frame->version, __ATOMIC_RELAXED) == version))
		return true;
	lfb_private_clear_slot(slot, frame);
	return false;
}

/* The other cases get a copy of the handle, so that the caller's can stay in registers. */
LFB_INLINE int lfb_private_inline_pin(lfb_worker *worker, lfb_file *file, uint64_t page_no,
				      lfb_latch latch, lfb_page *out)
{
	const struct lfb_private_worker *self = (const struct lfb_private_worker *)worker;
	uint64_t file_id = *(const uint64_t *)file;
	uint32_t hint = lfb_private_hint(self, file_id, page_no);
	lfb_page page;
	int error;

	if (LFB_LIKELY(latch == LFB_SHARED) && LFB_LIKELY(hint < self->frame_count)) {
		struct lfb_private_frame *frame = &self->headers[hint];

		if (lfb_private_admits_slots(lfb_private_upper_state(frame))) {
			char *data = self->pages + hint * self->page_size;
			uintptr_t *slot;

			/* While hits are the rule, the CPU starts this before the header arrives.
			 */
			__builtin_prefetch(data);
			if (LFB_LIKELY(
				    lfb_private_take_slot(self, frame, file_id, page_no, &slot))) {
				lfb_private_count_hit(self, frame);
				out->data = data;
				out->private_frame = (struct lfb_frame *)frame;
				out->private_holder = (uintptr_t)slot;
				out->private_file = file;
				return 0;
			}
		}
	}
	error = lfb_private_pin(worker, file, page_no, latch, &page, hint);
	if (LFB_LIKELY(!error)) {
		out->data = page.data;
		out->private_frame = page.private_frame;
		out->private_holder = page.private_holder;
		out->private_file = page.private_file;
	} else {
		/* Or a caller that ignores the error would be warned, as after no plain call. */
		__asm__("" : "+m"(*out));
	}
	return error;
}

/* Whether the handle names one of this worker's slots, and that slot its frame. */
LFB_INLINE bool lfb_private_in_slot(const struct lfb_private_worker *self, const lfb_page *page)
{
	return LFB_LIKELY(page->private_holder - (uintptr_t)self->slots <
			  LFB_PRIVATE_SLOTS * sizeof(*self->slots)) &&
	       LFB_LIKELY((uint32_t) * (uintptr_t *)page->private_holder ==
			  (uint32_t)(uintptr_t)page->private_frame + 1);
}

LFB_INLINE int lfb_private_inline_unpin(lfb_worker *worker, lfb_page *page)
{
	lfb_page copy;
	int error;

	if (lfb_private_in_slot((const struct lfb_private_worker *)worker, page)) {
		lfb_private_clear_slot((uintptr_t *)page->private_holder,
				       (struct lfb_private_frame *)page->private_frame);
		page->private_holder = 0;
		return 0;
	}
	copy.private_frame = page->private_frame;
	copy.private_holder = page->private_holder;
	error = lfb_private_unpin(worker, &copy);
	page->private_holder = copy.private_holder;
	return error;
}

/* src/access/view.c has the protocol. */
LFB_INLINE int lfb_private_inline_view(lfb_worker *worker, lfb_file *file, uint64_t page_no,
				       lfb_view *out)
{
	const struct lfb_private_worker *self = (const struct lfb_private_worker *)worker;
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
			lfb_private_count_hit(self, frame);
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

#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wtsan" /* ThreadSanitizer does not watch views. */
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
LFB_INLINE int lfb_pin(lfb_worker *worker, lfb_file *file, uint64_t page_no, lfb_latch latch,
		       lfb_page *out)
{
	return lfb_private_inline_pin(worker, file, page_no, latch, out);
}

LFB_INLINE int lfb_unpin(lfb_worker *worker, lfb_page *page)
{
	return lfb_private_inline_unpin(worker, page);
}

LFB_INLINE int lfb_view_begin(lfb_worker *worker, lfb_file *file, uint64_t page_no, lfb_view *out)
{
	return lfb_private_inline_view(worker, file, page_no, out);
}

LFB_INLINE bool lfb_view_valid(const lfb_view *view)
{
	return lfb_private_inline_valid(view);
}
#endif

#ifdef __cplusplus
}
#endif

#endif
