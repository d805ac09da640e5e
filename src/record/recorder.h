/*
 * recorder.h - A ring of records, and the thread that writes them out.
 *
 * R1  No one who records waits. If the ring is full, the record is dropped and counted.
 * R2  The writer takes records in the order of their places. One that is reserved by a frozen
 *     thread holds up only the writer.
 * R3  With nothing to write, the writer sleeps until a record wakes it.
 */
#ifndef LFB_RECORD_RECORDER_H
#define LFB_RECORD_RECORDER_H

#include "record/record.h"
#include "sys/base.h"

struct lfb_recorder;

/* Starts a trace with @settings in its first line. Gives -EEXIST if @path is not empty. */
int lfb_recorder_open(const char *path, size_t buffer_bytes, const char *settings,
		      struct lfb_recorder **out);
/* Writes the rest. Accepts NULL. */
void lfb_recorder_close(struct lfb_recorder *self);

/* Returns when all that was recorded before is in the file, or gives the error of a write. */
int lfb_recorder_flush(struct lfb_recorder *self);
uint64_t lfb_recorder_dropped(const struct lfb_recorder *self);

__attribute__((cold)) void lfb_recorder_add(struct lfb_recorder *self, struct lfb_record record);

/* Lock-free. While there is no @recorder, the other arguments are not evaluated. */
#define LFB_RECORD(recorder, name, ...)                                                            \
	(unlikely(recorder) ? lfb_recorder_add(recorder, (struct lfb_record){ .op = LFB_OP_##name, \
									      __VA_ARGS__ })       \
			    : (void)0)

#endif
