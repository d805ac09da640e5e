/*
 * wal.c - The pretend log is two counters.
 */
#include "support/wal.h"

#include <inttypes.h>
#include <string.h>

#include "support/page.h"
#include "support/require.h"

uint64_t wal_append(struct wal *wal)
{
	return WAL_START + ++wal->appended;
}

uint64_t wal_durable_lsn(struct wal *wal)
{
	uint64_t lsn = wal->flushed_lsn;

	return lsn > WAL_START ? lsn : WAL_START;
}

int wal_flush(void *arg, uint64_t lsn)
{
	struct wal *wal = arg;
	uint64_t flushed = wal->flushed_lsn;
	int error = wal->error;

	wal->flushes++;
	while (!error && flushed < lsn)
		if (atomic_compare_exchange_weak(&wal->flushed_lsn, &flushed, lsn))
			break;
	return error;
}

/* A spare file's copies are held to the rule too, but the pages between them are not the host's. */
static bool is_label(const struct iovec *part)
{
	return part->iov_len >= SECTOR_SIZE && memcmp(part->iov_base, "lfbspare", 8) == 0;
}

int wal_guard(void *wal, const struct disk_call *call)
{
	uint64_t durable = wal_durable_lsn(wal);
	bool is_temporary = strcmp(call->path, ".") == 0;

	/* An odd offset is the rest of a short write, whose start was judged already. */
	if (call->op != DISK_WRITE || is_temporary || call->offset % SECTOR_SIZE != 0)
		return 0;
	for (const struct iovec *part = call->parts; part < call->parts + call->part_count; part++)
		for (size_t at = 0; at < part->iov_len && !is_label(part); at += SECTOR_SIZE) {
			uint64_t lsn;

			memcpy(&lsn, (const char *)part->iov_base + at, sizeof(lsn));
			if (lsn > durable)
				DIE("%s: LSN %" PRIu64 " is written, but the log ends at %" PRIu64,
				    call->path, lsn, durable);
		}
	return 0;
}
