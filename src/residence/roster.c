/* roster.c - A list that only grows. */
#include "residence/roster.h"

#include "sys/memory.h"

void lfb_roster_close(struct lfb_roster *roster)
{
	for (struct lfb_roster_entry *entry = load_relaxed(&roster->newest), *next; entry;
	     entry = next) {
		next = entry->next;
		lfb_free(entry);
	}
}

struct lfb_roster_entry *lfb_roster_join(struct lfb_roster *roster, unsigned partitions,
					 unsigned *serial)
{
	pthread_mutex_lock(&roster->lock);
	struct lfb_roster_entry *entry = roster->spares;

	if (entry) {
		roster->spares = entry->next_spare;
	} else if ((entry = lfb_alloc(sizeof(*entry) + partitions * sizeof(*entry->counts)))) {
		entry->next = load_relaxed(&roster->newest);
		store_release(&roster->newest, entry);
	}
	*serial = roster->next_serial++;
	pthread_mutex_unlock(&roster->lock);
	return entry;
}

void lfb_roster_leave(struct lfb_roster *roster, struct lfb_roster_entry *entry)
{
	pthread_mutex_lock(&roster->lock);
	entry->next_spare = roster->spares;
	roster->spares = entry;
	pthread_mutex_unlock(&roster->lock);
}

void lfb_roster_entry_sum(const struct lfb_roster_entry *entry, unsigned partition,
			  lfb_stats *stats)
{
#define X(name) stats->name += load_relaxed(&entry->counts[partition].name);
	LFB_COUNTERS(X)
#undef X
	stats->cas_retries = stats->pin_retries + stats->table_retries + stats->freelist_retries +
			     stats->sweep_retries;
}

void lfb_roster_sum(const struct lfb_roster *roster, unsigned partition, lfb_stats *stats)
{
	uint64_t left = 0, misses_before = stats->misses;

	for_each_entry (entry, roster) {
		lfb_roster_entry_sum(entry, partition, stats);
		left += load_relaxed(&entry->counts[partition].pages_left);
	}
	uint64_t came = stats->misses - misses_before;

	/* A page may have come and gone between the readings of two entries. */
	stats->resident_pages += came > left ? came - left : 0;
}

bool lfb_roster_yields_on(const struct lfb_roster *roster, uint64_t file_id)
{
	for_each_entry (entry, roster)
		if (load_acquire(&entry->yielding_on) == file_id) /* Pairs with lfb_pin_wanted(). */
			return true;
	return false;
}
