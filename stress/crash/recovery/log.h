/*
 * log.h - A log that outlives the process, and remembers for the judge what was cut off.
 *
 * A page's contents are page_fill() of its LSN. So an image needs no bytes, and any
 * other record is, like a real one, right only for the page that it was made from.
 */
#ifndef CRASH_RECOVERY_LOG_H
#define CRASH_RECOVERY_LOG_H

#include <stdatomic.h>

#include "crash/kernel/kernel.h"
#include "support/rng.h"

#define PAGE_BYTES ((size_t)2048)
#define PAGE_SECTORS (PAGE_BYTES / SECTOR_SIZE)
#define FILE_PAGES (KERNEL_FILE_SECTORS / PAGE_SECTORS)
#define LOG_RECORDS 8192

struct record {
	unsigned file_no;
	uint64_t page_no;
	uint64_t previous_lsn; /* The page's, before the change. */
	bool is_image;
};

/* Each step is one atomic store, so a process may die at any point. */
struct log {
	_Atomic uint64_t start, end; /* It holds the LSNs from start to end - 1. */
	_Atomic uint64_t durable_end;
	struct record records[LOG_RECORDS];
};

void log_create(struct log *log);

/* Returns its LSN. One thread at a time. */
uint64_t log_append(struct log *log, const struct record *record);

/* Goes no further than it is asked to. */
void log_flush(struct log *log, uint64_t lsn);

void log_cut(struct log *log, uint64_t start);

/* Loses some of what was not flushed. */
void log_crash(struct log *log, struct rng *rng);

#endif
