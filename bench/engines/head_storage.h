/*
 * head_storage.h - Storage that moves only the head of each page, which is all that a run uses.
 *
 * A miss then costs the pool's own work, and no system call or copy. The heads come from the
 * scratch file and go back to it, so every check and the audit still hold.
 */
#ifndef BENCH_ENGINES_HEAD_STORAGE_H
#define BENCH_ENGINES_HEAD_STORAGE_H

#include <lfbuf.h>

#include "workloads/data.h"

struct head_storage {
	lfb_storage calls; /* Their argument is this struct. */
	const struct data_file *data;
	char *mapping;
	struct page_head *heads; /* The pool orders all transfers of one page. */
};

/* False after fail(). */
bool head_storage_open(struct head_storage *storage, const struct data_file *data);

/* Accepts one that is zeroed, or did not open. */
void head_storage_close(struct head_storage *storage);

#endif
