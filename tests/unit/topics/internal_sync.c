/*
 * internal_sync.c - A file's count of changes, which most write-backs only read.
 */
#include "file/sync.h"
#include "job.h"
#include "sys/memory.h"

#define RACES 200000
#define SLOW_STORES 24
#define FAR_WORDS (8U << 20)

static void sync_file(void)
{
	struct lfb_error why;

	assert_ok(lfb_sync_file(&why, rig.file->inode, SYNC_CHECKPOINT, 0));
}

/* A storage that is one word, and orders nothing by itself. */
static _Atomic uint64_t cached, durable;
static _Atomic uint64_t *far;
static atomic_bool race_over;

/* Stores that miss the cache keep it in the core's buffer for a while. */
static void write_word(uint64_t value)
{
	for (unsigned i = 0; i < SLOW_STORES; i++)
		store_relaxed(&far[(value * SLOW_STORES + i) * 104729 % FAR_WORDS], value);
	store_release(&cached, value);
	lfb_sync_note_change(rig.file->inode, 0);
}

static int sync_word(void *arg, void *handle)
{
	(void)arg, (void)handle;
	store_relaxed(&durable, load_acquire(&cached));
	return 0;
}

static int syncing(struct job *job)
{
	(void)job;
	while (!race_over)
		if (lfb_sync_needed(rig.file->inode))
			sync_file();
	return 0;
}

/* Store buffering, which x86 has too. It takes two cores to fail. */
TEST(a_write_that_finds_its_file_marked_is_seen_by_the_sync_that_takes_the_mark)
{
	static lfb_storage storage;

	storage = lfb_posix_storage;
	storage.sync = sync_word;
	rig_open(.real_files = true, .pool.storage = &storage);
	rig.file->inode->watch.descriptor = 0; /* Its system calls would slow each sync. */
	far = lfb_map(FAR_WORDS * sizeof(*far));
	assert_non_null(far);

	struct job *syncer = job_start(syncing);
	for (uint64_t value = 1; value <= RACES; value++) {
		lfb_sync_note_change(rig.file->inode, 0);
		write_word(value);
		sync_file();
		assert_int_equal(durable, value);
	}
	race_over = true;
	assert_ok(job_finish(syncer));
	lfb_unmap((void *)far, FAR_WORDS * sizeof(*far));
}
