/* bias.c - Granting a bias, and taking it back. */
#include "frame/bias.h"

#include <ck_pr.h>

#include "frame/contention.h"
#include "frame/wait.h"
#include "sys/pause.h"

/* A scan costs about a pin for each row, and this many more. */
#define SCAN_OVERHEAD 128U
/* So many counted pins pay for each of those, which bounds the share of time that scans take. */
#define PINS_PER_ROW 32U
/* So many of a worker's hits in slots pay its share of a scan, and it may save up for so many. */
#define HITS_PER_SCAN 64
#define SCANS_OF_CREDIT 64
#define ROWS_AHEAD 16U

static_assert(LFB_SLOT_ROWS * LFB_PRIVATE_SLOTS < STATE_SHARERS / STATE_SHARER / 2,
	      "slots alone cannot take a page that is not CROWDED past a limit");

/* Such a slot is not free, and holds no pin, since it is even. */
#define BLOCKED 2U

bool lfb_bias_add_row(const struct lfb_frames *frames, const struct lfb_private_worker *row)
{
	struct lfb_bias *bias = frames->bias;
	uint32_t used = load_relaxed(&bias->rows_used);

	if (used == LFB_SLOT_ROWS)
		return false;
	bias->rows[used] = row;
	/* Before its first pin, so a scan that must find that pin reads this row (B2). */
	atomic_store(&bias->rows_used, used + 1);
	return true;
}

void lfb_bias_block_slots(struct lfb_private_worker *row)
{
	for (unsigned i = 0; i < LFB_PRIVATE_SLOTS; i++)
		row->slots[i] = BLOCKED;
}

static uint64_t slot_hits_of(const struct lfb_private_worker *row)
{
	return load_relaxed((const _Atomic uint64_t *)&row->slot_hits);
}

void lfb_bias_worker_open(struct lfb_bias_worker *worker, const struct lfb_private_worker *row,
			  const struct lfb_frames *frames)
{
	worker->scans_seen = load_relaxed(&frames->bias->scans);
	worker->hits_seen = slot_hits_of(row);
}

size_t lfb_bias_worker_pins(const struct lfb_private_worker *row)
{
	size_t pins = 0;

	for (unsigned i = 0; i < LFB_PRIVATE_SLOTS; i++)
		pins += row->slots[i] % 2;
	return pins;
}

/* Pairs with lfb_bias_add_row(). */
static uint32_t rows_used(const struct lfb_frames *frames)
{
	return atomic_load(&frames->bias->rows_used);
}

static const _Atomic uintptr_t *slots_of(const struct lfb_frames *frames, uint32_t row)
{
	return (const _Atomic uintptr_t *)frames->bias->rows[row]->slots;
}

uint64_t lfb_bias_worker_hits(const struct lfb_frames *frames, const struct lfb_private_worker *row)
{
	return frames->partition_count == 1 ? slot_hits_of(row) : 0;
}

uint64_t lfb_bias_hits(const struct lfb_frames *frames)
{
	uint64_t hits = 0;

	for (uint32_t row = 0, used = rows_used(frames); row < used; row++)
		hits += lfb_bias_worker_hits(frames, frames->bias->rows[row]);
	return hits;
}

/* ---- Granting ---- */

static _Atomic uint32_t *scanners_of(const struct lfb_frames *frames, const struct lfb_frame *frame)
{
	return &frames->bias->scanners[lfb_frame_number(frames, frame) %
				       (sizeof(frames->bias->scanners) / sizeof(uint32_t))];
}

/*
 * Every scan is a debt, which all workers pay off. With no debt, each counted pin offers a bias. In
 * debt, offers are rare enough for counted pins to pay for their scans, and so they fall on the
 * hottest pages. Hits in slots pay too, so biases that earn their scans spread to every page: a
 * pool that is half biased is the slowest, since the CPU cannot predict which kind a pin will be.
 */
static int64_t pins_until_offer(struct lfb_bias_worker *worker, const struct lfb_frames *frames,
				uint64_t slot_hits)
{
	uint64_t scans = load_relaxed(&frames->bias->scans);
	uint32_t rows = load_relaxed(&frames->bias->rows_used);
	int64_t price = (int64_t)PINS_PER_ROW * (rows + SCAN_OVERHEAD), share = 2 * price / rows;
	int64_t most = share * lfb_frames_present(frames), least = -share * SCANS_OF_CREDIT;
	uint64_t hits = slot_hits - worker->hits_seen;
	int64_t earned = (int64_t)(hits < UINT32_MAX ? hits : UINT32_MAX) * share / HITS_PER_SCAN;
	int64_t owed = worker->pins_owed + (int64_t)(scans - worker->scans_seen) * share - earned;

	owed = owed < least ? least : owed > most ? most : owed;

	int64_t paid = owed < 0 ? 0 : owed < price ? owed : price;

	*worker = (struct lfb_bias_worker){ owed - paid, scans, slot_hits };
	return paid;
}

static void grant(const struct lfb_frames *frames, struct lfb_frame *frame)
{
	const uint64_t bars = STATE_BARS_SHARED | STATE_CLEANUP | STATE_CROWDED;
	uint64_t state = load_relaxed(&frame->state), before;

	do {
		before = state & STATE_BIAS;
		if ((state & bars) || before == BIAS_OPENING || before == BIAS_BIASED)
			return;
	} while (!cas(&frame->state, &state, state - before + BIAS_OPENING));
	LFB_PAUSE(BIAS_OPENED);

	bool scanned = atomic_load(scanners_of(frames, frame)); /* B3 */

	for (state += BIAS_OPENING - before;
	     !cas(&frame->state, &state,
		  state - BIAS_OPENING +
			  (scanned || (state & STATE_CROWDED) ? before : BIAS_BIASED));)
		;
}

int64_t lfb_bias_offer(struct lfb_bias_worker *worker, const struct lfb_private_worker *row,
		       const struct lfb_frames *frames, struct lfb_frame *frame)
{
	grant(frames, frame);
	return pins_until_offer(worker, frames, slot_hits_of(row));
}

/* ---- Taking it back ---- */

static bool stays(const _Atomic uintptr_t *slot, uintptr_t value, _Atomic uint64_t *spin_ns)
{
	LFB_TIME(spin_ns);

	for (int spin = 0; spin < LFB_SPINS; spin++) {
		ck_pr_stall();
		if (atomic_load(slot) != value)
			return false;
	}
	return true;
}

/* Counts up to @enough slots. The loads pair with filling and clearing one, in lfbuf_inline.h. */
static unsigned scan(const struct lfb_frames *frames, const struct lfb_frame *frame,
		     unsigned enough, _Atomic uint64_t *spin_ns)
{
	/* The version can change only once there is no slot. The word has shown us the latest. */
	uintptr_t value = lfb_private_slot_value(frame, load_acquire(&frame->version));
	uint32_t used = rows_used(frames);
	unsigned found = 0;

	for (uint32_t row = 0, fetched = 0; row < used && found < enough; row++) {
		const _Atomic uintptr_t *slots = slots_of(frames, row);

		while (fetched < min_u32(row + ROWS_AHEAD, used))
			__builtin_prefetch(slots_of(frames, fetched++));
		for (unsigned i = 0; i < LFB_PRIVATE_SLOTS; i++)
			found += atomic_load(&slots[i]) == value &&
				 (!spin_ns || stays(&slots[i], value, spin_ns));
	}
	return found;
}

/* Returns the word, which is not BIASED. */
static uint64_t close_bias(struct lfb_frame *frame)
{
	uint64_t state = atomic_load(&frame->state);

	while ((state & STATE_BIAS) == BIAS_BIASED)
		if (cas(&frame->state, &state, state - BIAS_BIASED + BIAS_DRAINING))
			return state - BIAS_BIASED + BIAS_DRAINING;
	return state;
}

bool lfb_bias_drain(const struct lfb_frames *frames, struct lfb_frame *frame,
		    _Atomic uint64_t *spin_ns)
{
	atomic_fetch_add(scanners_of(frames, frame), 1); /* B3 */
	uint64_t state = close_bias(frame);
	bool unpinned = (state & STATE_BIAS) == BIAS_PLAIN; /* An opener has a pin. */

	if ((state & STATE_BIAS) == BIAS_DRAINING) {
		LFB_PAUSE(BIAS_CLOSED);
		add_relaxed(&frames->bias->scans, 1);
		unpinned = !scan(frames, frame, 1, spin_ns);
		LFB_PAUSE(BIAS_SCANNED);
		/* It hands on what the scan acquired, to the CAS that latches or claims the frame.
		 */
		while (unpinned && (state & STATE_BIAS) == BIAS_DRAINING &&
		       !cas(&frame->state, &state, state & ~STATE_BIAS))
			;
	}
	atomic_fetch_sub(scanners_of(frames, frame), 1);
	return unpinned;
}

/* As in wait.c, with the slots in place of the word. The caller's flag keeps SLEEPERS set. */
void lfb_bias_wait(const struct lfb_frames *frames, struct lfb_counters *counts,
		   struct lfb_frame *frame, uint64_t limit_ns)
{
	uint32_t wakeups = lfb_event_read(&frame->wakeups);

	assert(!state_quiet(load_relaxed(&frame->state)));
	atomic_fetch_or(&frame->state, STATE_SLEEPERS);
	if (!scan(frames, frame, 1, NULL))
		return;
	LFB_PAUSE(WAIT_ANNOUNCED_SLEEP);
	lfb_count_latch_wait(lfb_counts_of(counts, frame), lfb_probe_tag(frame));
	LFB_TIME(&lfb_counts_of(counts, frame)->latch_wait_ns);
	lfb_event_wait_for(&frame->wakeups, wakeups, limit_ns); /* B4 */
}

unsigned lfb_bias_pins(const struct lfb_frames *frames, const struct lfb_frame *frame,
		       uint64_t state)
{
	return state & STATE_BIAS ? scan(frames, frame, UINT32_MAX, NULL) : 0;
}

void lfb_bias_list(const struct lfb_frames *frames, uint32_t first, uint32_t count, uint64_t *bits)
{
	uint32_t used = rows_used(frames);
	uintptr_t version_unit = lfb_private_slot_value(NULL, 1) - lfb_private_slot_value(NULL, 0);

	for (uint32_t row = 0; row < used; row++)
		for (unsigned i = 0; i < LFB_PRIVATE_SLOTS; i++) {
			uintptr_t value = load_relaxed(&slots_of(frames, row)[i]);
			uintptr_t offset =
				value - lfb_private_slot_value(&frames->headers[first], 0);
			uintptr_t index = offset % version_unit / sizeof(*frames->headers);

			if (value % 2 && index < count)
				bits[index / 64] |= UINT64_C(1) << index % 64;
		}
}

bool lfb_bias_overflows(const struct lfb_frames *frames, struct lfb_frame *frame, uint64_t state,
			uint64_t hold)
{
	if (likely(!(state & STATE_CROWDED)))
		return false;
	if (state & STATE_BIAS)
		lfb_bias_drain(frames, frame, NULL);
	unsigned slots = lfb_bias_pins(frames, frame, state);

	return state_pins(state) + slots + state_pins(hold) > state_pins(STATE_PINS) ||
	       state_sharers(state) + slots + state_sharers(hold) > state_sharers(STATE_SHARERS);
}
