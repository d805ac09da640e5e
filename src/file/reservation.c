/* reservation.c - A list, no longer than there are threads. */
#include "file/reservation.h"

#include <string.h>

#include "storage/status.h"

static uint64_t *departed_at(struct lfb_reservations *all, lfb_storage_id identity)
{
	uint64_t hash = lfb_id_key(identity) * UINT64_C(0x9e3779b97f4a7c15) >> 32;

	return &all->departed_at[hash % LFB_DEPARTURE_SLOTS];
}

static bool is_taken(struct lfb_reservations *all, const char *path, lfb_storage_id identity)
{
	const struct lfb_reservation *other;

	cds_hlist_for_each_entry_2 (other, &all->held, link)
		if (path ? other->path && strcmp(other->path, path) == 0
			 : other->has_identity && lfb_same_id(other->identity, identity))
			return true;
	return false;
}

static void wake_waiters(struct lfb_reservations *all)
{
	if (all->awaited)
		lfb_event_signal(&all->ended, LFB_EVERYONE);
	all->awaited = false;
}

/* Waits for @path or, if that is NULL, for @identity. Called and left with the lock. */
static void wait_for(struct lfb_reservation *self, const char *path, lfb_storage_id identity)
{
	struct lfb_reservations *all = self->all;

	if (!self->link.prev)
		cds_hlist_add_head(&self->link, &all->held);
	while (is_taken(all, path, identity)) {
		uint32_t ended = lfb_event_read(&all->ended);

		all->awaited = true;
		pthread_mutex_unlock(&all->lock);
		lfb_event_wait(&all->ended, ended);
		pthread_mutex_lock(&all->lock);
	}
}

void lfb_reserve_path(struct lfb_reservation *self, const char *path)
{
	pthread_mutex_lock(&self->all->lock);
	wait_for(self, path, (lfb_storage_id){ 0 });
	self->path = path;
	self->departures_seen = self->all->departures;
	pthread_mutex_unlock(&self->all->lock);
}

bool lfb_reserve_identity(struct lfb_reservation *self, lfb_storage_id identity)
{
	struct lfb_reservations *all = self->all;

	if (self->has_identity && lfb_same_id(self->identity, identity))
		return true;
	pthread_mutex_lock(&all->lock);
	if (self->has_identity)
		wake_waiters(all);
	self->has_identity = false;
	wait_for(self, NULL, identity);
	self->identity = identity;
	self->has_identity = true;

	bool is_current = *departed_at(all, identity) <= self->departures_seen;

	self->departures_seen = all->departures;
	pthread_mutex_unlock(&all->lock);
	return is_current;
}

void lfb_reservation_end(struct lfb_reservation *self, bool departed)
{
	struct lfb_reservations *all = self->all;

	pthread_mutex_lock(&all->lock);
	if (departed && self->has_identity)
		*departed_at(all, self->identity) = ++all->departures;
	cds_hlist_del(&self->link);
	wake_waiters(all);
	pthread_mutex_unlock(&all->lock);
}
