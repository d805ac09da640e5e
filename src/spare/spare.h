/*
 * spare.h - The double write: a page is durable in its file's spare before it is written home.
 *
 * Writers claim room by advancing the head, and wait for no one. Whoever syncs the data file then
 * raises the floor, which retires the copies below it.
 *
 *   floor        the epoch's start      head
 *     | the last epoch's | this epoch's  |        an epoch reuses the room of the last but one
 *
 * X1  A page goes home only after its copy is synced.
 * X2  The floor passes a copy only when its page has been written whole, and synced since.
 * X3  Room is reused only when a floor above it is durable. So no copy outlives a newer one.
 * X4  A writer holds its pages before it claims room, so a page's copies are numbered in order.
 *
 * The idea is InnoDB's doublewrite buffer. Every atomic step here is sequentially consistent.
 */
#ifndef LFB_SPARE_SPARE_H
#define LFB_SPARE_SPARE_H

#include "frame/dirty.h"
#include "spare/format.h"
#include "spare/stored.h"
#include "sys/index.h"

#define LFB_MOST_COPIES 64U

/* What a pool's spares share. */
struct lfb_spares {
	struct lfb_dirty_set *dirty;
	/* By frame: one more than the copy's number, if the page's write home then failed. */
	_Atomic uint64_t *needed_from;
	struct lfb_event overdue; /* Some data file should be synced. */
};

struct lfb_spare {
	struct lfb_stored file;
	struct lfb_spares *all;
	struct lfb_spare_mark mark;

	alignas(CACHE_LINE) _Atomic uint64_t head;
	_Atomic uint64_t finished[2]; /* How many claimed pages, by the parity of their epoch. */
	_Atomic uint64_t floor, length;
	_Atomic uint64_t failed_below; /* Every batch that has failed began below this. */
	_Atomic uint64_t since_sync;   /* Pages claimed since the data file's last sync began. */
	_Atomic uint32_t failed_syncs;

	/* Under the data file's sync_lock. */
	alignas(CACHE_LINE) uint64_t last_epoch_pages, next_floor;
	unsigned floor_page;
	bool floor_is_alone; /* The other page has a lower one. */
	void *scratch;	     /* One page. */

	struct lfb_index_link link; /* Under the registry's lock. */
	bool abandoned;		    /* Under the data file's reservation. */
	char path[];
};

struct lfb_copy {
	uint64_t page_no;
	void *image;
};

static inline bool lfb_writes_twice(const lfb_pool_options *options)
{
	return options->flush_log && !options->no_double_write && !options->skip_sync;
}

int lfb_spares_open(struct lfb_spares *all, const lfb_pool_options *options,
		    struct lfb_dirty_set *dirty);
void lfb_spares_close(struct lfb_spares *all);

/* Takes over @file, which is empty, and labels it. If that fails it is still the caller's. */
int lfb_spare_start(struct lfb_spares *all, const struct lfb_stored *file, const char *path,
		    uint64_t data_inode, struct lfb_spare **out);
void lfb_spare_free(struct lfb_spare *spare);

/* ---- For writers: lock-free ---- */

/*
 * Makes the copies durable, using a page of @scratch. If it returns 0, each page needs one
 * lfb_spare_went_home() with @ticket, while its frame is still claimed.
 */
int lfb_spare_copy(struct lfb_spare *spare, const struct lfb_copy *copies, uint32_t count,
		   void *scratch, uint64_t *ticket);
void lfb_spare_went_home(struct lfb_spare *spare, uint64_t ticket, uint32_t frame_no, bool whole);

/* Whether so much has been copied that the data file should be synced, to free the room. */
bool lfb_spare_full(const struct lfb_spare *spare);

static inline bool lfb_spare_has_copies(const struct lfb_spare *spare)
{
	return atomic_load(&spare->floor) != atomic_load(&spare->head);
}

/* Whether some copy may be newer than its page in the data file. */
static inline bool lfb_spare_has_failures(const struct lfb_spare *spare)
{
	return atomic_load(&spare->failed_below) > atomic_load(&spare->floor);
}

/* ---- Under the data file's sync_lock ---- */

/* Finds the floor that the sync will allow. */
void lfb_spare_before_sync(struct lfb_spare *spare, uint64_t file_id);
/* Follows a successful one. A failure loses nothing: the copies stay. */
int lfb_spare_retire(struct lfb_spare *spare);
/* Voids the copies of pages @first up to @end, which are fenced and synced. */
int lfb_spare_void(struct lfb_spare *spare, uint64_t first, uint64_t end);
/* For a drop whose copies are all retired, so that one damaged label cannot bring them back. */
int lfb_spare_repeat_floor(struct lfb_spare *spare);

#endif
