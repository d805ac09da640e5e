/*
 * judge.h - Compares what the pool writes, promises and serves with the whole log.
 *
 * A complaint is left in the history, and kills the process.
 */
#ifndef CRASH_RECOVERY_JUDGE_H
#define CRASH_RECOVERY_JUDGE_H

#include "crash/recovery/plan.h"

const char *complaint_text(enum complaint complaint);

/* Once in a process. From then on, each write is judged as it is made. */
void judge_start(struct history *judged);

/* The pool has said that every change below @lsn is durable. */
void judge_promise(uint64_t lsn);

/* @record is about to be logged at @lsn, or redone on a page that has @page_lsn. */
void judge_logged(const struct record *record, uint64_t lsn);
void judge_redone(const struct record *record, uint64_t page_lsn);

/* Recovery could not read a page, though the disk had not failed. */
_Noreturn void judge_unreadable(unsigned file_no, uint64_t page_no);

/* Every page must have its last change. No other thread may be at work. */
void judge_recovered(lfb_worker *worker, lfb_file *const files[KERNEL_FILES]);

#endif
