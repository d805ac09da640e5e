/*
 * log.c - The ring, its file, and group commit.
 *
 * The file is a header that says where the log starts, and then the ring. Where it ends is not
 * written down: that is at the first record whose checksum fails.
 */
#include "log.h"

#include <errno.h>
#include <stdlib.h>

#include "checksum.h"

enum { FIRST_LSN = 1, RING_OFFSET = 4096 };

/* It lies within a sector, so it cannot tear. */
struct header {
	uint64_t checksum;
	uint64_t start, capacity, page_size;
};

/* ---- The file ---------------------------------------------------------- */

enum direction { READ, WRITE };

static int transfer(struct log *log, enum direction direction, void *data, size_t size,
		    uint64_t offset)
{
	const lfb_storage *storage = log->storage;

	for (size_t done = 0; done < size;) {
		struct iovec rest = { (char *)data + done, size - done };
		int64_t moved = direction == READ
					? storage->read(log->storage_arg, log->handle, &rest, 1,
							offset + done, LFB_ADVICE_NORMAL)
					: storage->write(log->storage_arg, log->handle, &rest, 1,
							 offset + done);

		if (moved > 0)
			done += (size_t)moved;
		else if (moved != -EINTR)
			return moved ? (int)moved : -EIO;
	}
	return 0;
}

/* Writes the records from @lsn up to @end, in two pieces if they wrap round. */
static int write_records(struct log *log, uint64_t lsn, uint64_t end)
{
	const size_t size = sizeof(struct log_record);
	int error = 0;

	while (!error && lsn < end) {
		uint64_t slot = lsn % log->capacity;
		uint64_t count =
			end - lsn < log->capacity - slot ? end - lsn : log->capacity - slot;

		error = transfer(log, WRITE, &log->ring[slot], count * size,
				 RING_OFFSET + slot * size);
		lsn += count;
	}
	return error;
}

static int sync_file(struct log *log)
{
	return log->skip_sync ? 0 : log->storage->sync(log->storage_arg, log->handle);
}

static struct header header_for(const struct log *log, uint64_t start)
{
	struct header header = { 0, start, log->capacity, log->page_size };

	header.checksum = checksum(&header, sizeof(header));
	return header;
}

/* ---- Appending --------------------------------------------------------- */

static uint32_t checksum_at(const struct log *log, uint64_t lsn)
{
	const struct log_record *record = log_at(log, lsn);
	const uint64_t words[] = { lsn,		record->ends_group, record->change, record->page_no,
				   record->key, record->value };

	/* Never 0, so that a stretch of zeros is no record. */
	return (uint32_t)checksum(words, sizeof(words)) | 1;
}

bool log_begin_group(struct log *log, uint64_t count)
{
	pthread_mutex_lock(&log->lock);
	if (log->end + count <= log->start + log->capacity)
		return true;
	pthread_mutex_unlock(&log->lock);
	return false;
}

uint64_t log_append(struct log *log, const struct log_record *record)
{
	uint64_t lsn = log->end++;

	*log_at(log, lsn) = *record;
	log_at(log, lsn)->checksum = checksum_at(log, lsn);
	return lsn;
}

void log_end_group(struct log *log)
{
	uint64_t lsn = log->end - 1;

	log_at(log, lsn)->ends_group = true;
	log_at(log, lsn)->checksum = checksum_at(log, lsn);
	pthread_mutex_unlock(&log->lock);
}

struct log_state log_state(struct log *log)
{
	pthread_mutex_lock(&log->lock);
	struct log_state state = { log->start, log->durable, log->end, log->error };

	pthread_mutex_unlock(&log->lock);
	return state;
}

/* ---- Flushing and cutting ---------------------------------------------- */

/* Ends a write under io_lock: syncs it, and only then moves @mark to @lsn. */
static int finish_write(struct log *log, int error, uint64_t *mark, uint64_t lsn)
{
	if (!error)
		error = sync_file(log);
	pthread_mutex_lock(&log->lock);
	if (error)
		log->error = error;
	else
		*mark = lsn;
	pthread_mutex_unlock(&log->lock);
	return error;
}

/*
 * Group commit. Whoever gets the file writes all that has been appended, by anyone. Appends go on
 * meanwhile, and their threads queue here; the first of them then serves the rest with one sync.
 */
int log_flush(struct log *log, uint64_t lsn)
{
	if (lsn < log_state(log).durable)
		return 0;
	pthread_mutex_lock(&log->io_lock);
	struct log_state now = log_state(log);
	int error = now.error;

	if (!error && lsn >= now.durable) {
		error = write_records(log, now.durable, now.end);
		error = finish_write(log, error, &log->durable, now.end);
	}
	pthread_mutex_unlock(&log->io_lock);
	return error;
}

/* The header must be durable before the room is reused, or recovery would start in a later lap. */
int log_cut(struct log *log, uint64_t lsn)
{
	struct header header = header_for(log, lsn);

	pthread_mutex_lock(&log->io_lock);
	int error = log_state(log).error;

	if (!error)
		error = transfer(log, WRITE, &header, sizeof(header), 0);
	error = finish_write(log, error, &log->start, lsn);
	pthread_mutex_unlock(&log->io_lock);
	return error;
}

/*
 * A torn write can leave good records beyond a bad one. If we filled the gap, the next recovery
 * would read on into them. So skip a lap: no record in the file has an LSN that high.
 */
int log_restart(struct log *log)
{
	pthread_mutex_lock(&log->lock);
	uint64_t lsn = log->durable = log->end += log->capacity;

	pthread_mutex_unlock(&log->lock);
	return log_cut(log, lsn);
}

/* ---- Opening ----------------------------------------------------------- */

static int read_header(struct log *log, uint64_t file_bytes)
{
	static const struct header blank;
	struct header found = blank;
	int error = file_bytes ? transfer(log, READ, &found, sizeof(found), 0) : 0;
	struct header expected = header_for(log, found.start);

	log->is_new = memcmp(&found, &blank, sizeof(found)) == 0;
	log->start = log->is_new ? FIRST_LSN : found.start;
	if (!error && !log->is_new && memcmp(&found, &expected, sizeof(found)) != 0)
		return -EMEDIUMTYPE; /* It is no log, or one of other sizes. */
	return error;
}

static int read_ring(struct log *log)
{
	size_t size = log->capacity * sizeof(struct log_record);

	log->ring = malloc(size);
	int error = log->ring ? transfer(log, READ, log->ring, size, RING_OFFSET) : -ENOMEM;

	/* We may have read the kernel's cache, so none counts as durable until it is rewritten. */
	log->durable = log->end = log->start;
	for (uint64_t lsn = log->start; !error && lsn - log->start < log->capacity; lsn++) {
		if (log_at(log, lsn)->checksum != checksum_at(log, lsn))
			break;
		if (log_at(log, lsn)->ends_group)
			log->end = lsn + 1;
	}
	return error;
}

int log_open(struct log *log, const char *path, size_t bytes, const lfb_pool_options *pool)
{
	const lfb_storage *storage = pool->storage ? pool->storage : &lfb_posix_storage;
	lfb_storage_file file = { 0 };
	int error = storage->open(pool->storage_arg, path, LFB_CREATE, pool->page_size, &file);

	if (error)
		return error;
	*log = (struct log){
		.storage = storage,
		.storage_arg = pool->storage_arg,
		.handle = file.handle,
		.skip_sync = pool->skip_sync,
		.page_size = pool->page_size,
		.capacity = (bytes - RING_OFFSET) / sizeof(struct log_record),
		.io_lock = PTHREAD_MUTEX_INITIALIZER,
		.lock = PTHREAD_MUTEX_INITIALIZER,
	};
	error = read_header(log, file.size_bytes);
	if (!error && file.size_bytes < bytes)
		error = storage->resize(log->storage_arg, log->handle, file.size_bytes, bytes);
	if (!error && log->is_new && storage->sync_directory)
		error = storage->sync_directory(log->storage_arg, path);
	if (!error)
		error = read_ring(log);
	if (error)
		log_close(log);
	return error;
}

void log_close(struct log *log)
{
	log->storage->close(log->storage_arg, log->handle);
	free(log->ring);
}
