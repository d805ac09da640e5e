/*
 * model.h - What every page should hold, kept beside the pool.
 *
 * A page's record changes only under that page's exclusive latch, or while the page
 * is truncated away. So whoever holds a latch, or a valid view, can compare exactly.
 *
 * Records are relaxed atomics behind fences, which ThreadSanitizer ignores: the model
 * lends it no ordering that the pool ought to supply.
 */
#ifndef STRESS_WORKLOAD_MODEL_H
#define STRESS_WORKLOAD_MODEL_H

#include "lfbuf.h"
#include "sys/base.h"

struct model_page {
	_Atomic uint64_t version;
	_Atomic unsigned cleanups; /* Cleanup latches granted so far. */
	atomic_bool exists;
};

#define MODEL_ALONE (-1)

struct model_file {
	const char *path;
	uint64_t number;
	/* The first pages are always there; the rest come and go. */
	uint64_t lasting_pages, most_pages;
	struct model_page *pages;
	/* Its length, once every extension under way has ended. */
	_Atomic uint64_t promised_pages;
	/* How many threads are extending it, or MODEL_ALONE while one is shortening it. */
	atomic_int resizers;
	_Atomic int64_t notes; /* Made, and not yet handed back; see notes.h. */
};

void model_open(struct model_file *file, const char *path, uint64_t number, uint64_t lasting_pages,
		uint64_t most_pages);
void model_close(struct model_file *file);

uint64_t model_version(const struct model_file *file, uint64_t page_no);
/* Call it after lfb_mark_dirty(): a later checkpoint is held to it. */
void model_record(struct model_file *file, uint64_t page_no, uint64_t version);
/* Aborts unless @found is the page's version. @where says how it was read. */
void model_expect(const struct model_file *file, uint64_t page_no, uint64_t found,
		  const char *where);

/* These keep a truncation apart from other changes of length. They refuse rather than wait. */
bool model_begin_growing(struct model_file *file, uint64_t count);
void model_end_growing(struct model_file *file, uint64_t first_page, uint64_t count);
bool model_begin_shrinking(struct model_file *file);
void model_end_shrinking(struct model_file *file, uint64_t pages);

#endif
