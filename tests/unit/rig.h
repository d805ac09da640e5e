/*
 * rig.h - The pool under test: one worker, one file of self-checking pages.
 *
 * A test calls rig_open(). When it ends, the pool's invariants are checked and the
 * pool must close cleanly.
 */
#ifndef UNIT_RIG_H
#define UNIT_RIG_H

#include <lfbuf.h>

#include "support/disk.h"
#include "support/pagefile.h"
#include "support/wal.h"
#include "unit.h"

#define DATA_PATH "table.db"
#define DATA_FILE_NO 1

struct rig_options {
	size_t frames;	/* 32 by default. */
	uint64_t pages; /* Of the file, each at version 1; four times the frames by default. */
	bool reclaimers;
	bool real_files; /* In place of the in-memory disk. */
	bool crashable;
	bool logged;	   /* flush_log() is rig.wal's, and the disk enforces the log rule. */
	bool minds_spares; /* Otherwise the disk overlooks them. */
	unsigned open_flags;
	lfb_pool_options pool; /* By default, 1 KiB pages and one partition. */
};

extern struct rig {
	lfb_pool *pool;
	lfb_worker *worker;
	lfb_file *file;
	struct disk *disk;
	struct wal wal;
	size_t frames, page_size;
	uint64_t pages;
	int fd; /* The file, behind the pool's back. */
} rig;

/* Skips the test if the file system has none. */
void need_direct_io(void);

#define rig_open(...) rig_open_with((struct rig_options){ __VA_ARGS__ })
void rig_open_with(struct rig_options options);

/* Heals the disk and closes all. A test that closed the pool sets rig.pool to NULL. */
void rig_close(void);

/* A pool of its own on real files, as another part of the host or another process has. */
struct stranger {
	lfb_pool *pool;
	lfb_worker *worker;
	lfb_file *file;
};

struct stranger stranger_open(void);
/* What such a pool gets when it opens @path. It is closed again. */
int stranger_try(const char *path, unsigned flags);

/* ---- Through rig.worker, and sure to succeed ---- */

lfb_file *open_file(const char *path, unsigned flags);
lfb_page pin(uint64_t page_no, lfb_latch latch);
void unpin(lfb_page *page);

/* Fills @pages with pins of @count pages from @first_page on. */
void pin_range(lfb_page *pages, uint64_t first_page, size_t count);
void unpin_all(lfb_page *pages, size_t count);

/* Pins a page, checks that it is whole and the right one, and returns its version. */
uint64_t read_page(uint64_t page_no);
void read_range(uint64_t first_page, uint64_t count);

/* Changes a page, unlogged. */
void write_page(uint64_t page_no, uint64_t version);
void write_range(uint64_t first_page, uint64_t count, uint64_t version);

/* Changes a page so that its version is its LSN. */
void log_page(uint64_t page_no, uint64_t lsn);

/* Empties the pool by eviction, whatever the policy. No pin may be held. */
void evict_everything(void);

/* ---- Through any worker ---- */

int try_read(lfb_worker *worker, uint64_t page_no, unsigned flags, uint64_t *version);
int try_write(lfb_worker *worker, uint64_t page_no, unsigned flags, uint64_t version, uint64_t lsn);

/* ---- Looking on ---- */

/* page_version() of a page of rig.file. */
uint64_t version_of(const void *data, uint64_t page_no);
uint64_t stored_version(uint64_t page_no);
void assert_stored(uint64_t first_page, uint64_t count, uint64_t version);

lfb_stats stats(void);

/* The page's entry from lfb_next_resident(); its file is NULL if there is none. */
lfb_resident_page residence(uint64_t page_no);
bool is_resident(uint64_t page_no);
bool is_dirty(uint64_t page_no);

/* Asserts that rig.worker's last error names the file and says @part. */
#define assert_blames(part)                                                                        \
	(assert_contains(lfb_last_error(rig.worker), DATA_PATH),                                   \
	 assert_contains(lfb_last_error(rig.worker), part))

#endif
