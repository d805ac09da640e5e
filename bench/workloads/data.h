/*
 * data.h - The file that a run reads: a scratch file, or the user's own.
 *
 * A scratch file has no name once it is open, so no kind of exit leaves it
 * behind. The functions that return bool have called fail() if they give false.
 */
#ifndef BENCH_WORKLOADS_DATA_H
#define BENCH_WORKLOADS_DATA_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* How each page of a scratch file starts. */
struct page_head {
	uint64_t stamp, updates;
};

/* Never zero, so that a blank page passes for none. */
static inline uint64_t stamp_of(uint64_t page_no)
{
	return ~page_no;
}

struct data_file {
	char *path; /* For engines to open; NULL while closed. */
	int fd;
	size_t page_size;
	uint64_t bytes;
	bool scratch;
	uint64_t updates; /* Made to it by all runs so far. */
};

/* Makes @pages stamped pages under $TMPDIR, on a disk with room for @room_pages. */
bool data_create(struct data_file *data, size_t page_size, uint64_t pages, uint64_t room_pages);

/* Makes an empty file there that keeps its name, which the caller must remove. */
bool data_create_named(struct data_file *data, size_t page_size);

/* Opens the user's file, read-only. */
bool data_open(struct data_file *data, size_t page_size, const char *path);

void data_close(struct data_file *data);

/* A partial last page counts. */
uint64_t data_pages(const struct data_file *data);

/* Drops the file from the kernel's cache. */
bool data_make_cold(struct data_file *data);

/* Brings back whatever the kernel has dropped: some reclaim idle pages with memory to spare. */
bool data_make_warm(const struct data_file *data);

/* Checks that a scratch file has every stamp and every update. */
bool data_audit(struct data_file *data);

/* Reads a page through @fd, some open of the file, with zeros after the file's end. */
bool data_read_page(const struct data_file *data, int fd, uint64_t page_no, void *page);

#endif
