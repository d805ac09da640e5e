/*
 * logged_store.c - An array of numbers that survives kill -9.
 *
 * It keeps store.data and store.log in the working directory, and obeys lines of
 * standard input: "set KEY VALUE", "get KEY", "commit" and "checkpoint". After a
 * crash it holds every set up to some moment, no earlier than the last commit.
 *
 * The numbers in its comments are the steps of docs/recovery.md. It has one writer, so
 * appends need no lock and a checkpoint empties the log. Any error ends the process,
 * which is steps 13 and 14.
 */
#include <err.h>
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <lfbuf.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { PAGES = 256, FRAMES = 32, VALUES_A_PAGE = 62, KEYS = PAGES * VALUES_A_PAGE };

struct page {
	uint64_t checksum; /* Right only in the file. */
	uint64_t lsn;
	uint64_t values[VALUES_A_PAGE];
};

/* The log is the last LSN that was cut off, and then these. */
struct record {
	uint64_t checksum; /* Covers its LSN too, which is one more than the last record's. */
	uint64_t key, value, has_image;
	struct page image; /* From before the change. Left out unless has_image. */
};

struct store {
	lfb_pool *pool;
	lfb_worker *worker;
	lfb_file *file;
	int log;
	off_t log_bytes;
	uint64_t last_lsn, redo_point;
	_Atomic uint64_t written_lsn[PAGES];
};

static void check(const struct store *store, int result)
{
	if (result)
		errx(1, "%s", lfb_last_error(store->worker));
}

static void check_log(bool succeeded)
{
	if (!succeeded)
		err(1, "store.log");
}

/* Of all but the first word. The place goes in too, which exposes what is misplaced. */
static uint64_t checksum(const void *data, size_t size, uint64_t place)
{
	uint64_t hash = ~place, word;

	for (size_t at = sizeof(word); at < size; at += sizeof(word)) {
		memcpy(&word, (const char *)data + at, sizeof(word));
		hash *= UINT64_C(0x9e3779b97f4a7c15);
		hash ^= hash >> 32 ^ word;
	}
	return hash;
}

/* ---- The hooks, which run on any thread -------------------------------- */

static int stamp_page(void *arg, const lfb_file *file, uint64_t page_no, void *copy)
{
	struct store *store = arg;
	struct page *page = copy;

	page->checksum = checksum(page, sizeof(*page), page_no);
	store->written_lsn[page_no] = page->lsn; /* 15 */
	return 0;
}

static int verify_page(void *arg, const lfb_file *file, uint64_t page_no, const void *data)
{
	static const struct page never_written;
	struct store *store = arg;
	const struct page *page = data;
	uint64_t note = store->written_lsn[page_no];

	if (page->checksum != checksum(page, sizeof(*page), page_no) &&
	    memcmp(page, &never_written, sizeof(*page)) != 0)
		return -EBADMSG;
	return note && page->lsn != note ? -EIO : 0; /* 15 */
}

/* Flushes everything, which covers @lsn. Only one sync hears of a failure, hence the lock. */
static int flush_log(void *arg, uint64_t lsn)
{
	static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
	struct store *store = arg;

	pthread_mutex_lock(&lock);
	check_log(fdatasync(store->log) == 0);
	pthread_mutex_unlock(&lock);
	return 0;
}

/* ---- The log ----------------------------------------------------------- */

static size_t size_of(const struct record *record)
{
	return record->has_image ? sizeof(*record) : offsetof(struct record, image);
}

static void append(struct store *store, struct record *record)
{
	size_t size = size_of(record);

	record->checksum = checksum(record, size, ++store->last_lsn);
	check_log(pwrite(store->log, record, size, store->log_bytes) == (ssize_t)size);
	store->log_bytes += (off_t)size;
}

/* False at the end, and at a record that is partial or was cut off. */
static bool read_next(struct store *store, struct record *record)
{
	memset(record, 0, sizeof(*record));
	ssize_t got = pread(store->log, record, sizeof(*record), store->log_bytes);
	size_t size = size_of(record);

	check_log(got >= 0);
	if ((size_t)got < size || record->checksum != checksum(record, size, store->last_lsn + 1))
		return false;
	store->last_lsn++;
	store->log_bytes += (off_t)size;
	return true;
}

static void rewind_log(struct store *store)
{
	store->last_lsn = 0;
	store->log_bytes = sizeof(store->last_lsn);
	check_log(pread(store->log, &store->last_lsn, sizeof(store->last_lsn), 0) >= 0);
}

static void end_log_here(struct store *store)
{
	check_log(ftruncate(store->log, store->log_bytes) == 0);
	flush_log(store, store->last_lsn);
}

/* The write of one word is the atomic step: no record's checksum is right after it. */
static void empty_log(struct store *store)
{
	size_t size = sizeof(store->last_lsn);

	check_log(pwrite(store->log, &store->last_lsn, size, 0) == (ssize_t)size);
	flush_log(store, store->last_lsn);
	rewind_log(store);
	end_log_here(store);
}

/* ---- The store --------------------------------------------------------- */

/* A view takes no pin and no latch; it starts again if the page changed meanwhile. */
static uint64_t get(struct store *store, uint64_t key)
{
	size_t offset = offsetof(struct page, values) + key % VALUES_A_PAGE * sizeof(uint64_t);
	uint64_t value;
	lfb_view view;

	do
		check(store,
		      lfb_view_begin(store->worker, store->file, key / VALUES_A_PAGE, &view));
	while (!lfb_view_copy(&view, offset, &value, sizeof(value)));
	return value;
}

static void apply(struct store *store, const struct record *record, lfb_page *pin)
{
	struct page *page = pin->data;

	page->values[record->key % VALUES_A_PAGE] = record->value;
	page->lsn = store->last_lsn; /* 4 */
	lfb_mark_dirty(store->worker, pin, store->last_lsn);
	lfb_unpin(store->worker, pin);
}

static void set(struct store *store, uint64_t key, uint64_t value)
{
	struct record record = { .key = key, .value = value };
	lfb_page pin;

	check(store, lfb_pin(store->worker, store->file, key / VALUES_A_PAGE, LFB_EXCLUSIVE, &pin));
	const struct page *page = pin.data;

	lfb_mark_dirty(store->worker, &pin, 0);		  /* 2 */
	record.has_image = page->lsn < store->redo_point; /* 3 */
	record.image = *page;
	append(store, &record);
	apply(store, &record, &pin);
}

static void commit(struct store *store)
{
	flush_log(store, store->last_lsn); /* 5 */
	lfb_log_durable(store->pool, store->last_lsn);
}

static void checkpoint(struct store *store)
{
	store->redo_point = store->last_lsn + 1;     /* 6 */
	check(store, lfb_checkpoint(store->worker)); /* 7 */
	commit(store);				     /* 8 */
	empty_log(store);
}

/* LFB_PIN_OVERWRITE reads nothing, so a torn page does not stop its own repair. */
static void redo(struct store *store, const struct record *record)
{
	lfb_page pin;

	check(store, lfb_pin_with(store->worker, store->file, record->key / VALUES_A_PAGE,
				  LFB_EXCLUSIVE, record->has_image ? LFB_PIN_OVERWRITE : 0, &pin));
	if (record->has_image)
		memcpy(pin.data, &record->image, sizeof(record->image));
	apply(store, record, &pin);
}

static void recover(struct store *store)
{
	struct record record;

	for (rewind_log(store); read_next(store, &record);) /* 9 */
		;
	end_log_here(store);

	check(store, lfb_file_open(store->worker, "store.data", LFB_CREATE, &store->file)); /* 10 */
	uint64_t pages = lfb_file_pages(store->file);

	if (pages < PAGES) /* 11 */
		check(store, lfb_file_extend(store->worker, store->file, PAGES - pages, &pages));
	for (rewind_log(store); read_next(store, &record);)
		redo(store, &record);
	checkpoint(store); /* 12 */
}

static void open_store(struct store *store)
{
	char error[256] = "out of memory";
	lfb_pool_options options = {
		.size_bytes = FRAMES * sizeof(struct page),
		.page_size = sizeof(struct page),
		.flush_log = flush_log,
		.verify_page = verify_page,
		.stamp_page = stamp_page,
		.hook_arg = store,
		.error = error,
		.error_size = sizeof(error),
	};

	/* The log comes first: creating the data file syncs the directory for both. */
	store->log = open("store.log", O_RDWR | O_CREAT | O_CLOEXEC, 0644);
	check_log(store->log >= 0);
	if (lfb_pool_open(&options, &store->pool) || lfb_worker_open(store->pool, &store->worker))
		errx(1, "%s", error);
	recover(store);
}

static void obey(struct store *store, const char *line)
{
	char verb[16] = "";
	uint64_t key = 0, value = 0;
	int words = sscanf(line, "%15s %" SCNu64 " %" SCNu64, verb, &key, &value);

	if (key >= KEYS)
		errx(1, "keys go from 0 to %d", KEYS - 1);
	if (words == 3 && strcmp(verb, "set") == 0) {
		set(store, key, value);
	} else if (words == 2 && strcmp(verb, "get") == 0) {
		printf("%" PRIu64 "\n", get(store, key));
	} else if (words == 1 && strcmp(verb, "commit") == 0) {
		commit(store);
		puts("committed");
		fflush(stdout);
	} else if (words == 1 && strcmp(verb, "checkpoint") == 0) {
		checkpoint(store);
	} else if (words > 0) {
		errx(1, "expected set KEY VALUE, get KEY, commit or checkpoint");
	}
}

int main(void)
{
	static struct store store;
	char line[128];

	open_store(&store);
	while (fgets(line, sizeof(line), stdin))
		obey(&store, line);
	checkpoint(&store);
	check(&store, lfb_pool_close(store.pool));
	return close(store.log) ? 1 : 0;
}
