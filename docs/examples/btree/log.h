/*
 * log.h - A write-ahead log in a file of fixed size.
 *
 * All records have one size, and an LSN counts them. They go round a ring, which is kept both in
 * memory and in the file:
 *
 *	    start                 durable              end
 *	... free | recovery would redo | in memory alone | free ...
 *
 * Records come in groups. A crash keeps all of a group or none of it.
 */
#ifndef BTREE_LOG_H
#define BTREE_LOG_H

#include <lfbuf.h>
#include <pthread.h>

struct log_record {
	uint32_t checksum; /* Covers its LSN too, so that a record of an earlier lap fails. */
	uint16_t ends_group;
	uint16_t change; /* The log gives no meaning to this and the rest: node.h does. */
	uint64_t page_no, key, value;
};

struct log {
	const lfb_storage *storage;
	void *storage_arg, *handle;
	bool skip_sync;
	bool is_new; /* No earlier open got as far as log_restart(). */
	uint64_t page_size;
	struct log_record *ring;
	uint64_t capacity;

	pthread_mutex_t io_lock; /* For the file. Taken before the other. */
	pthread_mutex_t lock;	 /* For all below. No one waits for anything while holding it. */
	uint64_t start, durable, end;
	int error; /* Of a write or a sync. It stays, since the kernel may have dropped the data. */
};

/* Reads the log, up to the end of its last whole group. */
int log_open(struct log *log, const char *path, size_t bytes, const lfb_pool_options *pool);
void log_close(struct log *log);

static inline struct log_record *log_at(const struct log *log, uint64_t lsn)
{
	return &log->ring[lsn % log->capacity];
}

/* Locks the log for a group of up to @count records. False if they would not fit. */
bool log_begin_group(struct log *log, uint64_t count);
/* Returns the record's LSN. */
uint64_t log_append(struct log *log, const struct log_record *record);
void log_end_group(struct log *log);

/* How things stood at one moment between two groups. */
struct log_state {
	uint64_t start, durable, end;
	int error;
};

struct log_state log_state(struct log *log);

/* Makes the record at @lsn durable, with the rest of its group. */
int log_flush(struct log *log, uint64_t lsn);

/* Frees the records below @lsn, which must be durable, also in their pages. */
int log_cut(struct log *log, uint64_t lsn);

/* Frees them all, after recovery and before the first new group. */
int log_restart(struct log *log);

#endif
