/* recorder.c - Many add, and one takes. */
#include "record/recorder.h"

#include "record/rows.h"
#include "sys/descriptor.h"
#include "sys/event.h"
#include "sys/memory.h"

#define LEAST_CELL_BITS 4U
#define MOST_CELL_BITS 32U
/* The writer is woken for so many records, or a quarter of the ring. Fewer wait a little. */
#define RECORDS_PER_WAKE 8192U
#define LINGER_NS (NS_PER_SEC / 10)
#define CELLS_PER_RETURN 256U

struct cell {
	_Atomic uint32_t lap; /* Of its place, from 1, once the rest is written. */
	uint32_t op, worker, file;
	uint64_t page, value;
};

struct lfb_recorder {
	struct cell *cells;
	unsigned cell_bits;
	uint64_t wake_mask;
	pthread_t writer;

	/* Places: written <= taken <= reserved. */
	alignas(CACHE_LINE) _Atomic uint64_t reserved;
	alignas(CACHE_LINE) _Atomic uint64_t dropped;
	alignas(CACHE_LINE) _Atomic uint64_t taken;
	_Atomic bool sleeping;
	alignas(CACHE_LINE) struct lfb_event calls, answers;
	_Atomic uint64_t written, drops_written;
	_Atomic uint32_t flushers;
	_Atomic bool stopping;

	struct lfb_rows rows;
};

static struct cell *cell_at(const struct lfb_recorder *self, uint64_t place)
{
	return &self->cells[place & ((UINT64_C(1) << self->cell_bits) - 1)];
}

static uint32_t lap_of(const struct lfb_recorder *self, uint64_t place)
{
	return (uint32_t)(place >> self->cell_bits) + 1;
}

void lfb_recorder_add(struct lfb_recorder *self, struct lfb_record record)
{
	uint64_t place = load_relaxed(&self->reserved);

	do {
		/* Acquire pairs with take_all(), which has finished with the cell. */
		if ((int64_t)(place - load_acquire(&self->taken)) >= INT64_C(1)
									     << self->cell_bits) {
			add_relaxed(&self->dropped, 1); /* R1 */
			return;
		}
	} while (!cas(&self->reserved, &place, place + 1));

	struct cell *cell = cell_at(self, place);

	cell->op = record.op;
	cell->worker = record.worker;
	cell->file = record.file;
	cell->page = record.page;
	cell->value = record.value;
	store_release(&cell->lap, lap_of(self, place)); /* Pairs with take_all(). */
	/* R3. The CAS above and this load pair with the two steps in wait_for_more(). */
	if ((atomic_load(&self->sleeping) && atomic_exchange(&self->sleeping, false)) ||
	    !(~place & self->wake_mask))
		lfb_event_signal(&self->calls, 1);
}

/* Up to @end, so that a flush is answered however busy the pool is. Returns how far it got. */
static uint64_t take_all(struct lfb_recorder *self, uint64_t end)
{
	uint64_t place = load_relaxed(&self->taken);

	for (; place < end; place++) {
		const struct cell *cell = cell_at(self, place);

		if (load_acquire(&cell->lap) != lap_of(self, place)) /* R2 */
			break;
		lfb_rows_add(&self->rows,
			     &(struct lfb_record){ (enum lfb_op)cell->op, cell->worker, cell->file,
						   cell->page, cell->value });
		if (place % CELLS_PER_RETURN == 0)
			store_release(&self->taken, place + 1);
	}
	store_release(&self->taken, place);
	return place;
}

static void write_all(struct lfb_recorder *self, bool to_the_last)
{
	uint64_t place = take_all(self, atomic_load(&self->reserved));
	uint64_t dropped = load_relaxed(&self->dropped);

	if (dropped != load_relaxed(&self->drops_written))
		lfb_rows_add(&self->rows, &(struct lfb_record){ LFB_OP_DROPPED, .value = dropped });
	lfb_rows_flush(&self->rows, to_the_last);
	atomic_store(&self->drops_written, dropped);
	atomic_store(&self->written, place - self->rows.has_last_pin);
	lfb_event_signal(&self->answers, LFB_EVERYONE);
}

static bool is_behind(const struct lfb_recorder *self)
{
	return atomic_load(&self->reserved) != load_relaxed(&self->taken) ||
	       load_relaxed(&self->dropped) != load_relaxed(&self->drops_written);
}

/* R3. While records keep coming it lingers, so that few of them need wake it. */
static void wait_for_more(struct lfb_recorder *self, uint32_t calls)
{
	lfb_event_wait_for(&self->calls, calls, LINGER_NS);
	atomic_store(&self->sleeping, true);
	if (!is_behind(self))
		lfb_event_wait(&self->calls, calls);
	atomic_store(&self->sleeping, false);
}

static void *run_writer(void *arg)
{
	struct lfb_recorder *self = arg;

	for (;;) {
		uint32_t calls = lfb_event_read(&self->calls);
		bool stopping = atomic_load(&self->stopping);

		write_all(self, stopping || atomic_load(&self->flushers));
		if (stopping)
			return NULL;
		wait_for_more(self, calls);
	}
}

int lfb_recorder_flush(struct lfb_recorder *self)
{
	uint64_t end = atomic_load(&self->reserved), dropped = load_relaxed(&self->dropped);

	atomic_fetch_add(&self->flushers, 1);
	lfb_event_signal(&self->calls, 1);
	for (;;) {
		uint32_t answers = lfb_event_read(&self->answers);

		if (answers && atomic_load(&self->written) >= end &&
		    atomic_load(&self->drops_written) >= dropped)
			break;
		lfb_event_wait(&self->answers, answers);
	}
	atomic_fetch_sub(&self->flushers, 1);
	return load_relaxed(&self->rows.error);
}

uint64_t lfb_recorder_dropped(const struct lfb_recorder *self)
{
	return load_relaxed(&self->dropped) + load_relaxed(&self->rows.lost);
}

static void release(struct lfb_recorder *self)
{
	lfb_unmap(self->cells, sizeof(*self->cells) << self->cell_bits);
	lfb_free(self);
}

int lfb_recorder_open(const char *path, size_t buffer_bytes, const char *settings,
		      struct lfb_recorder **out)
{
	struct lfb_recorder *self = lfb_alloc(sizeof(*self));
	size_t cells = buffer_bytes / sizeof(struct cell);

	if (!self)
		return -ENOMEM;
	self->cell_bits =
		clamp_u32(log2_ceil(cells + 1), LEAST_CELL_BITS + 1, MOST_CELL_BITS + 1) - 1;
	self->wake_mask = min_u32(1U << (self->cell_bits - 2), RECORDS_PER_WAKE) - 1;
	self->cells = lfb_map_huge(sizeof(*self->cells) << self->cell_bits);
	int error = self->cells ? lfb_rows_open(&self->rows, path, settings) : -ENOMEM;

	if (!error) {
		error = lfb_thread_start(&self->writer, "lfb-trace", run_writer, self);
		if (error)
			lfb_close_file(self->rows.descriptor);
	}
	if (error)
		release(self);
	else
		*out = self;
	return error;
}

void lfb_recorder_close(struct lfb_recorder *self)
{
	if (!self)
		return;
	atomic_store(&self->stopping, true);
	lfb_event_signal(&self->calls, 1);
	pthread_join(self->writer, NULL);
	lfb_close_file(self->rows.descriptor);
	release(self);
}
