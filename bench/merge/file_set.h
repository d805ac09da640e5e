/* file_set.h - Scratch files of one length. Any failure ends the program. */
#ifndef BENCH_MERGE_FILE_SET_H
#define BENCH_MERGE_FILE_SET_H

#include "workloads/data.h"

struct file_set {
	struct data_file *files;
	unsigned count;
	uint64_t pages_each;
	bool direct;
	uint64_t version; /* How often every page has been overwritten, which each page records. */
};

/* Shares @pages among @count files, rounding down. */
void file_set_create(struct file_set *set, unsigned count, uint64_t pages, bool direct);

/* Puts the files in the kernel's cache, or if they are for direct I/O takes them out. */
void file_set_prepare(const struct file_set *set);

/* Checks that the latest version of every page is there, then closes the files. */
void file_set_close(struct file_set *set);

#endif
