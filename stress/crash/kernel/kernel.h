/*
 * kernel.h - A model of Linux's page cache and of a disk, under the default storage.
 *
 * The program is linked so that the library's reads, writes and syncs of the model's
 * files come here; a pool needs no_io_uring. The real files hold only a name and a
 * length. The rest is shared with child processes, and outlives them.
 *
 *   write  ->  cache  -- write-back -->  drive  -- sync -->  medium
 *
 * K1  Sectors are written back one by one, at any time and in any order.
 * K2  A sector whose write-back fails is marked clean, and keeps its newer bytes, as
 *     on ext4 (Rebello et al., "Can Applications Recover from fsync Failures?", 2020).
 * K3  The file's next sync reports that, in whichever process, and no later one does.
 * K4  A clean sector may be dropped, and reads then give the drive's bytes.
 * K5  A power cut leaves each sector as any of the three had it. It may undo a change
 *     of length that was not synced, and a creation whose directory was not.
 *
 * One process at a time may use the model.
 */
#ifndef CRASH_KERNEL_H
#define CRASH_KERNEL_H

#include <stdbool.h>

#include "support/page.h"

#define KERNEL_FILES 2
#define KERNEL_FILE_SECTORS 256
/* Their spares come after them. The removal of one is durable at once. */
#define KERNEL_ALL_FILES (2 * KERNEL_FILES)
#define KERNEL_SPARE_SECTORS 16384

/* In the working directory. */
extern const char *const kernel_paths[KERNEL_ALL_FILES];

/* What happens unasked. Odds are one in so many, and 0 is never. */
struct weather {
	unsigned write_back_odds, drop_odds; /* For each call. */
	unsigned failed_write_back_odds, failed_sync_odds;
	bool spares_never_fail;
	/* Otherwise K4 spares a lost write until the library has had the news of it. */
	bool drops_before_telling;
	/* The process is killed at this moment, of about two a call; 0 is never. */
	uint64_t fatal_moment;
	unsigned fatal_failed_sync_odds;
};

/* Each runs on the calling thread, may be NULL, and is for this process alone. */
struct kernel_hooks {
	void (*before_read)(void);
	void (*after_drop)(void); /* By POSIX_FADV_DONTNEED. */
	/* This one runs under the model's lock. */
	void (*sector_written)(unsigned file_no, size_t sector_no, const void *bytes);
};

extern struct kernel_hooks kernel_hooks;

struct kernel_counts {
	uint64_t failed_syncs, lost_sectors, reverted_sectors;
};

/* Starts afresh, with no files and no weather. */
void kernel_boot(uint64_t seed);
void kernel_set_weather(const struct weather *weather);

/*
 * Runs @life in a child process with a watchdog, and kills that if @life returns. False
 * if it died in another way. The caller must have no other thread.
 */
bool kernel_run(void (*life)(void));

/* Between two processes. */
void kernel_cut_power(void);

/* All that is dirty fails to be written back, now. */
void kernel_lose_dirty(void);
/* As when memory runs short. */
void kernel_drop_clean(void);

/* Copies the sectors that are sure to survive a power cut. Others read as zeros. */
void kernel_read_durable(unsigned file_no, size_t first_sector, size_t count, void *to);

/* Since the boot. */
struct kernel_counts kernel_counts(void);

#endif
