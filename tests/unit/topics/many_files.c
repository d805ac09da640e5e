/*
 * many_files.c - Twenty thousand open files, on a storage that only counts.
 */
#include <stdio.h>
#include <stdlib.h>

#include "rig.h"

#define FILES 20000
#define PAGE_SIZE 512

/* A file's path is its index here. It has one page, of zeros. */
static struct record {
	lfb_file *file;
	unsigned handles, syncs;
	bool unsynced;
} records[FILES];

static int open_record(void *arg, const char *path, unsigned flags, size_t page_size,
		       lfb_storage_file *out)
{
	uint64_t index = strtoull(path, NULL, 10);

	(void)arg, (void)flags;
	records[index].handles++;
	/* Neither half of an identity tells the files apart, nor do its low bits. */
	*out = (lfb_storage_file){ &records[index],
				   { index % 3, index / 3 << 20 },
				   .size_bytes = page_size };
	return 0;
}

static void close_record(void *arg, void *handle)
{
	(void)arg;
	REQUIRE(((struct record *)handle)->handles-- > 0);
}

static int64_t read_record(void *arg, void *handle, const struct iovec *parts, int count,
			   uint64_t offset, lfb_advice advice)
{
	(void)arg, (void)handle, (void)advice;
	REQUIRE(count == 1 && offset == 0);
	memset(parts->iov_base, 0, parts->iov_len);
	return (int64_t)parts->iov_len;
}

static int64_t write_record(void *arg, void *handle, const struct iovec *parts, int count,
			    uint64_t offset)
{
	(void)arg;
	REQUIRE(count == 1 && offset == 0);
	((struct record *)handle)->unsynced = true;
	return (int64_t)parts->iov_len;
}

static int resize_record(void *arg, void *handle, uint64_t old_bytes, uint64_t new_bytes)
{
	(void)arg, (void)old_bytes, (void)new_bytes;
	((struct record *)handle)->unsynced = true;
	return 0;
}

static int sync_record(void *arg, void *handle)
{
	struct record *record = handle;

	(void)arg;
	record->syncs++;
	record->unsynced = false;
	return 0;
}

static lfb_file *open_number(size_t index, unsigned flags)
{
	char path[24];

	snprintf(path, sizeof(path), "%zu", index);
	return open_file(path, flags);
}

static void open_pool(void)
{
	static const lfb_storage storage = { .open = open_record,
					     .close = close_record,
					     .read = read_record,
					     .write = write_record,
					     .resize = resize_record,
					     .sync = sync_record };
	lfb_pool_options options = { .size_bytes = 32 * PAGE_SIZE,
				     .page_size = PAGE_SIZE,
				     .no_background_threads = true,
				     .storage = &storage };

	memset(records, 0, sizeof(records));
	assert_ok(lfb_pool_open(&options, &rig.pool));
	assert_ok(lfb_worker_open(rig.pool, &rig.worker));
}

static void open_all(void)
{
	open_pool();
	for (size_t i = 0; i < FILES; i++)
		records[i].file = open_number(i, 0);
}

static void change(size_t index, uint64_t lsn)
{
	lfb_page page;

	assert_ok(lfb_pin(rig.worker, records[index].file, 0, LFB_EXCLUSIVE, &page));
	assert_ok(lfb_mark_dirty(rig.worker, &page, lsn));
	unpin(&page);
}

static void checkpoint_one(size_t index, bool write_only)
{
	lfb_checkpoint_options options = { .file = records[index].file, .write_only = write_only };

	assert_ok(lfb_checkpoint_with(rig.worker, &options));
}

TEST(a_second_open_finds_each_file_while_others_come_and_go)
{
	open_all();
	for (size_t i = 0; i < FILES; i += 3) {
		assert_ok(lfb_file_close(rig.worker, records[i].file));
		assert_int_equal(records[i].handles, 0);
	}
	for (size_t i = 0; i < FILES; i++) {
		lfb_file *file = open_number(i, 0);

		if (i % 3)
			assert_ptr_equal(file, records[i].file);
		records[i].file = file;
		assert_int_equal(strtoull(lfb_file_path(file), NULL, 10), i);
		assert_int_equal(records[i].handles, 1);
	}
	for (size_t i = 0; i < FILES; i++) {
		assert_ok(lfb_file_close(rig.worker, records[i].file));
		assert_int_equal(records[i].handles, i % 3 != 0);
	}
	rig_close();
	for (size_t i = 0; i < FILES; i++)
		assert_int_equal(records[i].handles, 0);
}

/* ---- The recovery LSN ---- */

enum { ACTIVE = 100 }; /* More than the pool has frames, so some are written by eviction. */

/* Does something to a file, and returns its lowest LSN at risk afterwards. */
static uint64_t act_on(size_t index, uint64_t at_risk, uint64_t lsn, struct rng *rng)
{
	struct record *record = &records[index];

	switch (rng_below(rng, 8)) {
	case 0:
		checkpoint_one(index, true);
		return at_risk;
	case 1:
		checkpoint_one(index, false);
		return 0;
	case 2:
		assert_ok(lfb_file_close(rig.worker, record->file));
		record->file = open_number(index, 0);
		return 0;
	case 3:
		assert_ok(lfb_file_abandon(rig.worker, record->file));
		record->file = open_number(index, 0);
		return 0;
	default:
		change(index, lsn);
		return at_risk && at_risk < lsn ? at_risk : lsn;
	}
}

TEST(the_recovery_lsn_follows_single_files)
{
	uint64_t at_risk[ACTIVE] = { 0 };
	struct rng rng = { 1 };

	open_all();
	assert_int_equal(lfb_recovery_lsn(rig.pool), 0);
	for (uint64_t step = 1; step <= 1500; step++) {
		uint64_t chosen = rng_below(&rng, ACTIVE), lowest = 0;
		uint64_t lsn = step + rng_below(&rng, 300); /* They need not arrive in order. */

		at_risk[chosen] = act_on(chosen * (FILES / ACTIVE), at_risk[chosen], lsn, &rng);
		for (size_t i = 0; i < ACTIVE; i++)
			if (at_risk[i] && (!lowest || at_risk[i] < lowest))
				lowest = at_risk[i];
		assert_int_equal(lfb_recovery_lsn(rig.pool), lowest);
	}
	assert_ok(lfb_checkpoint(rig.worker));
	assert_int_equal(lfb_recovery_lsn(rig.pool), 0);
}

/* ---- Syncs ---- */

/* A checkpoint must sync every @stride'th file once, and no other. 0 stands for none. */
static void require_checkpoint_syncs(size_t stride)
{
	for (size_t i = 0; i < FILES; i++)
		records[i].syncs = 0;
	assert_ok(lfb_checkpoint(rig.worker));
	for (size_t i = 0; i < FILES; i++) {
		assert_int_equal(records[i].syncs, stride && i % stride == 0);
		assert_false(records[i].unsynced);
	}
}

TEST(a_first_checkpoint_syncs_the_files_that_are_open_for_writing)
{
	open_pool();
	for (size_t i = 0; i < FILES; i++)
		open_number(i, i % 2 ? LFB_READ_ONLY : 0);
	require_checkpoint_syncs(2);
	require_checkpoint_syncs(0);
}

TEST(a_later_checkpoint_syncs_the_files_that_have_changed)
{
	open_all();
	require_checkpoint_syncs(1);

	for (size_t i = 0; i < FILES; i += 101) /* Most of these are evicted. */
		change(i, 0);
	require_checkpoint_syncs(101);

	for (size_t i = 0; i < FILES; i += 997)
		assert_ok(lfb_file_extend(rig.worker, records[i].file, 1, NULL));
	require_checkpoint_syncs(997);

	for (size_t i = 0; i < FILES; i += 500) {
		change(i, 0);
		checkpoint_one(i, i % 1000 == 0);
	}
	require_checkpoint_syncs(1000);
	require_checkpoint_syncs(0);
}
