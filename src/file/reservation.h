/*
 * reservation.h - Keeping the opens, closes and removals of one file apart, and of no other.
 *
 * An open or a removal reserves its path, and then the identity that the storage gives for it. A
 * close reserves the identity alone. What the storage said before the identity was reserved may be
 * out of date: the file may have been closed or removed in between, through another path.
 */
#ifndef LFB_FILE_RESERVATION_H
#define LFB_FILE_RESERVATION_H

#include <pthread.h>
#include <urcu/compiler.h>
#include <urcu/hlist.h>

#include "lfbuf.h"
#include "sys/event.h"

#define LFB_DEPARTURE_SLOTS 1024

struct lfb_reservations {
	pthread_mutex_t lock; /* Never held for long. */
	struct cds_hlist_head held;
	bool awaited;
	struct lfb_event ended;
	/* Closes and removals so far; and by a hash of its identity, that count after a file's
	 * last. */
	uint64_t departures, departed_at[LFB_DEPARTURE_SLOTS];
};

/* One call's, on its stack. It starts with nothing but @all. */
struct lfb_reservation {
	struct lfb_reservations *all;
	const char *path;
	lfb_storage_id identity;
	bool has_identity;
	uint64_t departures_seen;
	struct cds_hlist_node link;
};

void lfb_reserve_path(struct lfb_reservation *self, const char *path);
/*
 * In place of any that it had. Returns false if what the storage has said of that file since the
 * last of these calls may be out of date. Asked again, it will not be, if it names the same file.
 */
bool lfb_reserve_identity(struct lfb_reservation *self, lfb_storage_id identity);
/* With @departed, others must doubt what the storage has told them of the file. */
void lfb_reservation_end(struct lfb_reservation *self, bool departed);

#endif
