/* spare.c - Claiming room, copying, and retiring. */
#include "spare/spare.h"

#include <string.h>

#include "sys/memory.h"
#include "sys/pause.h"

/* A data file is synced after so much, and its spare then needs about twice as much. */
#define OVERDUE_BYTES ((uint64_t)8 << 20)
#define LEAST_OVERDUE_PAGES (UINT64_C(2) * SPARE_SEGMENT_PAGES)
#define LABELS 2U

static size_t page_size_of(const struct lfb_spare *spare)
{
	return spare->file.options->page_size;
}

static size_t needs_bytes(const struct lfb_spares *all)
{
	return all->dirty->frames->count * sizeof(*all->needed_from);
}

int lfb_spares_open(struct lfb_spares *all, const lfb_pool_options *options,
		    struct lfb_dirty_set *dirty)
{
	if (!lfb_writes_twice(options))
		return 0;
	all->dirty = dirty;
	all->needed_from = lfb_map(needs_bytes(all));
	return all->needed_from ? 0 : -ENOMEM;
}

void lfb_spares_close(struct lfb_spares *all)
{
	if (all->needed_from)
		lfb_unmap(all->needed_from, needs_bytes(all));
}

static void raise_to(_Atomic uint64_t *level, uint64_t value)
{
	for (uint64_t seen = atomic_load(level); seen < value && !cas(level, &seen, value);)
		;
}

static struct lfb_label *begin_label(const struct lfb_spare *spare, void *page)
{
	struct lfb_label *label = lfb_label_begin(page, page_size_of(spare), spare->mark);

	label->floor = atomic_load(&spare->floor);
	label->length = atomic_load(&spare->length);
	return label;
}

static int write_label(const struct lfb_spare *spare, uint64_t place, struct lfb_label *label)
{
	lfb_label_seal(label);
	return lfb_stored_write(&spare->file, place, label);
}

/* The kernel tells only one sync of a lost write, which may have been another thread's. */
static int sync_since(struct lfb_spare *spare, uint32_t failed_syncs)
{
	int error = lfb_stored_sync(&spare->file);

	if (error)
		atomic_fetch_add(&spare->failed_syncs, 1);
	return error || atomic_load(&spare->failed_syncs) == failed_syncs ? error : -EIO;
}

int lfb_spare_start(struct lfb_spares *all, const struct lfb_stored *file, const char *path,
		    uint64_t data_inode, struct lfb_spare **out)
{
	size_t path_size = strlen(path) + 1, page_size = file->options->page_size;
	struct lfb_spare *spare = lfb_alloc(sizeof(*spare) + path_size);

	if (!spare)
		return -ENOMEM;
	spare->file = *file;
	spare->all = all;
	spare->mark = lfb_spare_mark_of(path, data_inode, lfb_clock_ns() ^ (uintptr_t)spare << 16);
	spare->scratch = lfb_map(page_size);
	memcpy(spare->path, path, path_size);

	struct iovec label = { spare->scratch, page_size };
	struct iovec head[SPARE_HEAD_PAGES] = { label, label, label };
	int error = -ENOMEM;

	if (spare->scratch) {
		lfb_label_seal(begin_label(spare, spare->scratch));
		error = lfb_stored_write_many(file, 0, head, SPARE_HEAD_PAGES);
	}
	error = error ? error : lfb_stored_sync(file);
	if (error)
		lfb_spare_free(spare);
	else
		*out = spare;
	return error;
}

void lfb_spare_free(struct lfb_spare *spare)
{
	lfb_unmap(spare->scratch, page_size_of(spare));
	lfb_free(spare);
}

/* ---- Copying ---- */

/* What is still to be placed of a batch. */
struct span {
	uint64_t sequence;
	uint32_t count;
};

/* Takes the next record off @rest. None reaches a segment's last page, which is for grow(). */
static struct span next_record(const struct lfb_spare *spare, struct span *rest)
{
	uint32_t room = SPARE_SEGMENT_PAGES - (uint32_t)(rest->sequence % SPARE_SEGMENT_PAGES);

	if (room <= LABELS + 1) {
		rest->sequence += room;
		room = SPARE_SEGMENT_PAGES;
	}
	struct span record = { rest->sequence, min_u32(min_u32(rest->count, room - LABELS - 1),
						       label_capacity(page_size_of(spare))) };

	rest->sequence += record.count + LABELS;
	rest->count -= record.count;
	return record;
}

/* Returns the end of the room that begins at @start, or 0 if the epoch is full. */
static uint64_t claim(struct lfb_spare *spare, uint32_t count, uint64_t *start)
{
	struct span rest;

	*start = atomic_load(&spare->head);
	do {
		rest = (struct span){ *start, count };
		do
			next_record(spare, &rest);
		while (rest.count);
		if (sequence_epoch(rest.sequence) != sequence_epoch(*start))
			return 0;
	} while (!cas(&spare->head, start, rest.sequence));
	return rest.sequence;
}

static void finish(struct lfb_spare *spare, uint64_t ticket, uint64_t pages, bool failed)
{
	if (failed)
		raise_to(&spare->failed_below, ticket + 1);
	atomic_fetch_add(&spare->finished[sequence_epoch(ticket) % 2], pages);
}

struct batch {
	const struct lfb_copy *copies;
	uint32_t count;
	uint64_t void_first, void_end;
	void *scratch;
};

static int write_record(const struct lfb_spare *spare, const struct batch *batch,
			const struct lfb_copy *copies, struct span record)
{
	struct lfb_label *label = begin_label(spare, batch->scratch);
	struct iovec parts[LFB_MOST_COPIES + LABELS];
	size_t page_size = page_size_of(spare);

	label->sequence = record.sequence;
	label->count = record.count;
	label->void_first = batch->void_first;
	label->void_end = batch->void_end;
	parts[0] = parts[record.count + 1] = (struct iovec){ label, page_size };
	for (uint32_t i = 0; i < record.count; i++) {
		label->entries[i] =
			(struct lfb_spare_entry){ copies[i].page_no,
						  lfb_spare_checksum(copies[i].image, page_size) };
		parts[i + 1] = (struct iovec){ copies[i].image, page_size };
	}
	lfb_label_seal(label);
	return lfb_stored_write_many(&spare->file, sequence_place(record.sequence), parts,
				     (int)(record.count + LABELS));
}

/*
 * Syncs, and first lengthens the spare if it has no room for @end. The length is told only once it
 * is durable, so a spare that is shorter has been cut, and has not just crashed.
 */
static int grow_and_sync(struct lfb_spare *spare, uint64_t end, void *scratch,
			 uint32_t failed_syncs)
{
	uint64_t length = sequence_place((end - 1) | (SPARE_SEGMENT_PAGES - 1)) + 1;

	if (length <= atomic_load(&spare->length))
		return sync_since(spare, failed_syncs);
	int error = write_label(spare, length - 1, begin_label(spare, scratch));

	error = error ? error : sync_since(spare, failed_syncs);
	if (error)
		return error;
	raise_to(&spare->length, length);
	return write_label(spare, SPARE_LENGTH_PAGE, begin_label(spare, scratch));
}

static int append(struct lfb_spare *spare, const struct batch *batch, uint64_t *ticket)
{
	uint32_t failed_syncs = atomic_load(&spare->failed_syncs);
	uint64_t end = claim(spare, batch->count, ticket);
	struct span rest = { *ticket, batch->count };
	int error;

	if (!end)
		return -EFBIG;
	LFB_PAUSE(SPARE_CLAIMED);
	atomic_fetch_add(&spare->since_sync, end - *ticket);
	do {
		const struct lfb_copy *next =
			batch->count ? &batch->copies[batch->count - rest.count] : NULL;

		error = write_record(spare, batch, next, next_record(spare, &rest));
	} while (!error && rest.count);
	error = error ? error : grow_and_sync(spare, end, batch->scratch, failed_syncs); /* X1 */
	LFB_PAUSE(SPARE_SYNCED);
	finish(spare, *ticket, end - *ticket - (error ? 0 : batch->count), error);
	return error;
}

int lfb_spare_copy(struct lfb_spare *spare, const struct lfb_copy *copies, uint32_t count,
		   void *scratch, uint64_t *ticket)
{
	assert(count && count <= LFB_MOST_COPIES);
	return append(spare, &(struct batch){ copies, count, .scratch = scratch }, ticket);
}

int lfb_spare_void(struct lfb_spare *spare, uint64_t first, uint64_t end)
{
	struct batch batch = { .void_first = first, .void_end = end, .scratch = spare->scratch };
	uint64_t ticket;

	return append(spare, &batch, &ticket);
}

/* The need is noted before the page counts as finished, and read after (X2). */
void lfb_spare_went_home(struct lfb_spare *spare, uint64_t ticket, uint32_t frame_no, bool whole)
{
	_Atomic uint64_t *needed_from = &spare->all->needed_from[frame_no];

	if (!whole || atomic_load(needed_from))
		atomic_store(needed_from, whole ? 0 : ticket + 1);
	finish(spare, ticket, 1, !whole);
}

bool lfb_spare_full(const struct lfb_spare *spare)
{
	uint64_t pages = atomic_load(&spare->since_sync);

	return pages >= LEAST_OVERDUE_PAGES && pages * page_size_of(spare) >= OVERDUE_BYTES;
}

/* ---- Retiring ---- */

/* Finished pages are read before claimed ones, so if they agree, all were finished at once. */
static uint64_t finished_below(const struct lfb_spare *spare)
{
	uint64_t epoch = sequence_epoch(atomic_load(&spare->head));

	if (atomic_load(&spare->finished[(epoch + 1) % 2]) != spare->last_epoch_pages)
		return atomic_load(&spare->floor);
	uint64_t finished = atomic_load(&spare->finished[epoch % 2]);
	LFB_PAUSE(SPARE_READ_FINISHED);
	uint64_t head = atomic_load(&spare->head);

	return finished == sequence_offset(head) ? head : epoch << SPARE_OFFSET_BITS;
}

struct need {
	const struct lfb_spare *spare;
	uint64_t file_id, floor;
};

/* A need below the floor was left by a page that has been dropped. */
static int lower_to_need(void *arg, uint32_t frame_no)
{
	struct need *need = arg;
	const struct lfb_spares *all = need->spare->all;
	uint64_t from = atomic_load(&all->needed_from[frame_no]);

	if (from > atomic_load(&need->spare->floor) && from <= need->floor &&
	    lfb_frame_tag(&all->dirty->frames->headers[frame_no]).file_id == need->file_id)
		need->floor = from - 1;
	return 0;
}

void lfb_spare_before_sync(struct lfb_spare *spare, uint64_t file_id)
{
	atomic_store(&spare->since_sync, 0);
	struct need need = { spare, file_id, finished_below(spare) };

	if (lfb_spare_has_failures(spare))
		lfb_dirty_scan(spare->all->dirty, 0, lower_to_need, &need);
	spare->next_floor = need.floor;
}

static int write_floor(struct lfb_spare *spare, uint64_t floor)
{
	uint32_t failed_syncs = atomic_load(&spare->failed_syncs);
	struct lfb_label *label = begin_label(spare, spare->scratch);

	label->floor = floor;
	int error = write_label(spare, spare->floor_page, label);

	error = error ? error : sync_since(spare, failed_syncs);
	if (!error) {
		spare->floor_page ^= 1;
		spare->floor_is_alone = atomic_exchange(&spare->floor, floor) != floor;
	}
	return error;
}

int lfb_spare_repeat_floor(struct lfb_spare *spare)
{
	return spare->floor_is_alone ? write_floor(spare, atomic_load(&spare->floor)) : 0;
}

/* X3. All of the last epoch is finished and retired, so no writer will touch its count. */
static void begin_epoch(struct lfb_spare *spare)
{
	uint64_t head = atomic_load(&spare->head), epoch = sequence_epoch(head);

	if (sequence_epoch(atomic_load(&spare->floor)) != epoch ||
	    sequence_offset(head) < SPARE_SEGMENT_PAGES / 2)
		return;
	atomic_store(&spare->finished[(epoch + 1) % 2], 0);
	head = atomic_exchange(&spare->head, (epoch + 1) << SPARE_OFFSET_BITS);
	spare->last_epoch_pages = sequence_offset(head);
	/* No record lies between the two, so the floor in the file is as good. */
	cas(&spare->floor, &head, (epoch + 1) << SPARE_OFFSET_BITS);
}

int lfb_spare_retire(struct lfb_spare *spare)
{
	uint64_t floor = spare->next_floor;
	int error = floor > atomic_load(&spare->floor) ? write_floor(spare, floor) : 0;

	if (!error)
		begin_epoch(spare);
	return error;
}
