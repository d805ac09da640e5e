/* stage.h - A small pool over a small disk, whose pages say what they should be. */
#ifndef STRESS_WEAK_STAGE_H
#define STRESS_WEAK_STAGE_H

#include "lfbuf.h"
#include "weak/threads.h"

/* The roles fight over one page, the file's last. The others only press it out. */
enum { FRAMES = 16, PAGES = 2 * FRAMES, HOT_PAGE = PAGES - 1 };

/* The start of every page. All are read and written plainly, but by views. */
struct contents {
	uint64_t head, tail; /* Equal, but in the middle of a change. */
	uint64_t tuple;	     /* Any pin may keep reading it, so only a cleanup may write it. */
};

/* The model does not watch these, so they are always up to date, and order nothing. */
extern struct stage {
	lfb_pool *pool;
	lfb_file *file;
	lfb_worker *host; /* The first thread's. */
	uint64_t changes[PAGES];
	uint64_t changes_written[PAGES];
	bool truncated;
} stage;

#define EXPECT(condition, ...) ((condition) ? (void)0 : run_fails(__VA_ARGS__))

void stage_open(bool with_reclaimer);
/* Closes the pool, and checks that the disk has every change. */
void stage_close(void);

/* Ends the run unless @result is 0 or @excused. Returns whether it is 0. */
bool succeeds(lfb_worker *worker, int result, int excused);

/* What head and tail hold after so many changes. */
uint64_t page_stamp(uint64_t page_no, uint64_t changes);
/* Under a latch: it must be whole, and have every change. */
void page_check(const lfb_page *page, uint64_t page_no);
void page_change(lfb_worker *worker, lfb_page *page, uint64_t page_no);

#endif
