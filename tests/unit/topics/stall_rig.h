/*
 * stall_rig.h - For the topics in which one file is stuck and the others must not notice.
 *
 * The stuck file's changes are logged, and no other file's are.
 */
#ifndef UNIT_STALL_RIG_H
#define UNIT_STALL_RIG_H

#include "job.h"
#include "support/disk_stall.h"

#define STALL_FRAMES 256
#define TABLE_PAGES 384
#define STUCK_PATH "stuck.db"

/* A file, and what it should hold. One thread at a time uses it. */
struct table {
	const char *path;
	uint64_t file_no;
	lfb_file *file; /* NULL while it is closed. */
	uint64_t pages, versions[TABLE_PAGES];
};

/* One bystander is opened before the stuck file and one after, since writes go in that order. */
extern struct table stuck, bystanders[2];

/* Opens the rig and the three tables, with no page resident. Only @call's hook is installed. */
void stall_rig_open(enum stall_call call, bool reclaimers);
/* Checks each table through the pool and then on the disk, and closes the rig. */
void stall_rig_close(void);

void table_read(lfb_worker *worker, struct table *table, uint64_t page_no);
void table_write(lfb_worker *worker, struct table *table, uint64_t page_no, unsigned flags);

/*
 * Makes every public call that need not wait for the stuck file, on the bystanders, and checks
 * what each gives. If one hangs, the message names it and @circumstances.
 */
void require_service(const char *circumstances);

/* Jobs on the stuck file, which keep its table up to date. */
int closing_stuck(struct job *job);
int truncating_stuck(struct job *job); /* To page_no pages. */
int removing_stuck(struct job *job);

#endif
