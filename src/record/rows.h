/* rows.h - Records as lines of a file. For one thread. */
#ifndef LFB_RECORD_ROWS_H
#define LFB_RECORD_ROWS_H

#include "record/record.h"
#include "sys/base.h"

struct lfb_rows {
	int descriptor;
	_Atomic int error;	    /* The first. No more is written after it. */
	_Atomic uint64_t lost;	    /* Records that are not in the file because of that. */
	struct lfb_record last_pin; /* Held back, in case its unpin comes next. */
	bool has_last_pin;
	size_t length, records;
	char text[64 << 10];
};

/* Opens the file, and readies its first lines. */
int lfb_rows_open(struct lfb_rows *rows, const char *path, const char *settings);
void lfb_rows_add(struct lfb_rows *rows, const struct lfb_record *record);
/* Without @last_pin_too it keeps that back, so that rows do not depend on when this is called. */
void lfb_rows_flush(struct lfb_rows *rows, bool last_pin_too);

#endif
