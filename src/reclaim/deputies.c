/* deputies.c - Calling deputies, and starting them when none is idle. */
#include "reclaim/deputies.h"

#include <stdio.h>

static void serve(struct lfb_reclaim_worker *worker, void *arg)
{
	struct lfb_deputies *deputies = arg;

	worker->is_deputy = true;
	worker->io->purse = deputies->partition;
	for (;;) {
		uint32_t calls = lfb_event_read(&deputies->calls);

		if (atomic_load(&deputies->stopping))
			return;
		if (atomic_exchange(&deputies->wanted, false)) {
			atomic_fetch_add(&deputies->at_work, 1);
			lfb_reclaim_worker_fit(worker);
			deputies->job(worker, deputies->arg);
			atomic_fetch_sub(&deputies->at_work, 1);
		} else {
			lfb_event_wait(&deputies->calls, calls);
		}
	}
}

/* A new one inherits the reclaimer's CPUs. */
static bool hire(struct lfb_reclaim *reclaim, struct lfb_deputies *deputies, uint32_t count)
{
	char name[16];

	if (count == deputies->most || !lfb_backoff_tries(&deputies->hiring))
		return false;
	snprintf(name, sizeof(name), "lfb-deputy-%u", (uint8_t)deputies->partition);
	int error = lfb_background_start(reclaim, name, serve, deputies, &deputies->members[count]);

	lfb_backoff_learn(&deputies->hiring, !error);
	if (error)
		return false;
	store_release(&deputies->count, count + 1); /* Pairs with lfb_deputies_cpu_ns(). */
	return true;
}

void lfb_deputies_call(struct lfb_reclaim *reclaim, struct lfb_deputies *deputies)
{
	uint32_t count = load_relaxed(&deputies->count), at_work = atomic_load(&deputies->at_work);
	uint32_t frames = lfb_partition_size(&reclaim->residence->frames, deputies->partition);

	if (atomic_load(&deputies->wanted) || at_work >= frames / LFB_FRAMES_PER_DEPUTY ||
	    (at_work == count && !hire(reclaim, deputies, count)))
		return;
	atomic_store(&deputies->wanted, true);
	lfb_event_signal(&deputies->calls, 1);
}

uint64_t lfb_deputies_cpu_ns(const struct lfb_deputies *deputies)
{
	uint64_t sum = 0;

	for (uint32_t i = load_acquire(&deputies->count); i > 0; i--)
		sum += lfb_background_cpu_ns(deputies->members[i - 1]);
	return sum;
}

void lfb_deputies_init(struct lfb_deputies *deputies, unsigned partition, uint32_t most,
		       lfb_background_job *job, void *arg)
{
	deputies->most = min_u32(most, LFB_MOST_DEPUTIES);
	deputies->partition = partition;
	deputies->job = job;
	deputies->arg = arg;
}

void lfb_deputies_close(struct lfb_deputies *deputies)
{
	uint32_t count = load_relaxed(&deputies->count);

	atomic_store(&deputies->stopping, true);
	lfb_event_signal(&deputies->calls, count);
	for (uint32_t i = 0; i < count; i++)
		lfb_background_join(deputies->members[i]);
}
