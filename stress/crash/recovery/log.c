/*
 * log.c - The log is an array, and three places in it.
 */
#include "crash/recovery/log.h"

#include "support/require.h"

static void raise_to(_Atomic uint64_t *place, uint64_t lsn)
{
	uint64_t seen = *place;

	while (seen < lsn && !atomic_compare_exchange_weak(place, &seen, lsn))
		;
}

void log_create(struct log *log)
{
	log->start = 1;
	log->end = 1;
	log->durable_end = 1;
}

uint64_t log_append(struct log *log, const struct record *record)
{
	uint64_t lsn = log->end;

	REQUIRE(lsn < LOG_RECORDS);
	log->records[lsn] = *record;
	log->end = lsn + 1;
	return lsn;
}

void log_flush(struct log *log, uint64_t lsn)
{
	REQUIRE(lsn < log->end);
	raise_to(&log->durable_end, lsn + 1);
}

void log_cut(struct log *log, uint64_t start)
{
	raise_to(&log->start, start);
}

void log_crash(struct log *log, struct rng *rng)
{
	log->end = log->durable_end + rng_below(rng, log->end - log->durable_end + 1);
}
