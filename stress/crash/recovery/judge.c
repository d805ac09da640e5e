/*
 * judge.c - A promise is checked against the medium at once, not at some later power cut.
 */
#include "crash/recovery/judge.h"

#include <errno.h>
#include <inttypes.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "support/require.h"

static struct history *history;
/* Each page's last change. Its latch guards it. */
static uint64_t latest[KERNEL_FILES][FILE_PAGES];
/* Promises below this have been checked. */
static _Atomic uint64_t judged_end;

const char *complaint_text(enum complaint complaint)
{
	static const char *const texts[] = {
		[NO_COMPLAINT] = "nothing is wrong",
		[AHEAD_OF_LOG] = "a page was written ahead of its log",
		[GARBAGE_WRITTEN] = "a write holds no version of its page",
		[NOT_DURABLE] = "a change that was called durable is not on the disk",
		[STALE_PAGE] = "a pin gave an older page than the last one changed",
		[TORN_FOR_GOOD] = "the log cannot repair a torn page",
		[CHANGE_LOST] = "recovery lost a change",
	};

	return texts[complaint];
}

/* The history ends here, so the model need not be left in order. */
static _Noreturn void complain(enum complaint complaint, unsigned file_no, uint64_t page_no,
			       uint64_t found, uint64_t wanted)
{
	enum complaint none = NO_COMPLAINT;

	if (atomic_compare_exchange_strong(&history->complaint, &none, complaint)) {
		snprintf(history->details, sizeof(history->details),
			 "%s, page %" PRIu64 ": LSN %" PRId64 " against %" PRIu64
			 "; the log runs from %" PRIu64 " to %" PRIu64,
			 kernel_paths[file_no], page_no, (int64_t)found, wanted, history->log.start,
			 history->log.end - 1);
		kill(getpid(), SIGKILL);
	}
	for (;;)
		pause();
}

/* A control that is meant to lose data must get past the earlier checks. */
static bool watches_for(enum complaint complaint)
{
	return history->plan.mistake == NO_MISTAKE || history->plan.expected == complaint;
}

static void judge_write(unsigned file_no, size_t sector_no, const void *bytes)
{
	uint64_t page_no = sector_no / PAGE_SECTORS, durable_end = history->log.durable_end;
	size_t sector = sector_no % PAGE_SECTORS;
	char page[PAGE_BYTES];

	memcpy(page + sector * SECTOR_SIZE, bytes, SECTOR_SIZE);
	uint64_t lsn = page_sector_version(page, sector, file_no, page_no);

	if (lsn == PAGE_DAMAGED)
		complain(GARBAGE_WRITTEN, file_no, page_no, lsn, durable_end - 1);
	if (lsn >= durable_end)
		complain(AHEAD_OF_LOG, file_no, page_no, lsn, durable_end - 1);
}

void judge_start(struct history *judged)
{
	const struct log *log = &judged->log;

	history = judged;
	for (uint64_t lsn = 1; lsn < log->end; lsn++)
		latest[log->records[lsn].file_no][log->records[lsn].page_no] = lsn;
	judged_end = log->start;
	kernel_hooks.sector_written = judge_write;
}

static void require_durable(const struct record *record, uint64_t lsn)
{
	char page[PAGE_BYTES];

	kernel_read_durable(record->file_no, record->page_no * PAGE_SECTORS, PAGE_SECTORS, page);
	for (size_t sector = 0; sector < PAGE_SECTORS; sector++) {
		uint64_t found =
			page_sector_version(page, sector, record->file_no, record->page_no);

		if (found < lsn || found == PAGE_DAMAGED)
			complain(NOT_DURABLE, record->file_no, record->page_no, found, lsn);
	}
}

void judge_promise(uint64_t lsn)
{
	uint64_t next = judged_end;

	while (next < lsn && watches_for(NOT_DURABLE))
		if (atomic_compare_exchange_weak(&judged_end, &next, next + 1))
			require_durable(&history->log.records[next], next);
}

void judge_logged(const struct record *record, uint64_t lsn)
{
	uint64_t *last = &latest[record->file_no][record->page_no];

	if (record->previous_lsn != *last)
		complain(STALE_PAGE, record->file_no, record->page_no, record->previous_lsn, *last);
	*last = lsn;
}

void judge_redone(const struct record *record, uint64_t page_lsn)
{
	if (page_lsn != record->previous_lsn)
		complain(CHANGE_LOST, record->file_no, record->page_no, page_lsn,
			 record->previous_lsn);
}

void judge_unreadable(unsigned file_no, uint64_t page_no)
{
	complain(TORN_FOR_GOOD, file_no, page_no, PAGE_DAMAGED, latest[file_no][page_no]);
}

static uint64_t read_lsn(lfb_worker *worker, lfb_file *file, unsigned file_no, uint64_t page_no)
{
	lfb_page page;

	if (page_no >= lfb_file_pages(file))
		return 0;
	int error = lfb_pin(worker, file, page_no, LFB_SHARED, &page);

	if (error == -EBADMSG)
		judge_unreadable(file_no, page_no);
	if (error)
		DIE("after recovery: %s", lfb_last_error(worker));
	uint64_t lsn = page_version(page.data, PAGE_BYTES, file_no, page_no);

	lfb_unpin(worker, &page);
	return lsn;
}

void judge_recovered(lfb_worker *worker, lfb_file *const files[KERNEL_FILES])
{
	for (unsigned file_no = 0; file_no < KERNEL_FILES; file_no++)
		for (uint64_t page_no = 0; page_no < FILE_PAGES; page_no++) {
			uint64_t lsn = read_lsn(worker, files[file_no], file_no, page_no);

			if (lsn != latest[file_no][page_no])
				complain(CHANGE_LOST, file_no, page_no, lsn,
					 latest[file_no][page_no]);
		}
}
