/* record.h - One thing that a pool was asked to do. docs/recording.md gives the rows. */
#ifndef LFB_RECORD_RECORD_H
#define LFB_RECORD_RECORD_H

#include <stdint.h>

#define LFB_TRACE_MAGIC "# lfbuf trace "
#define LFB_TRACE_VERSION 1
#define LFB_TRACE_COLUMNS "op,worker,file,page,value"

#define LFB_OPS(X)                                                                                 \
	X(READ, "read")                                                                            \
	X(PIN, "pin")                                                                              \
	X(HOLD, "hold")                                                                            \
	X(UNPIN, "unpin")                                                                          \
	X(DETACH, "detach")                                                                        \
	X(ATTACH, "attach")                                                                        \
	X(DIRTY, "dirty")                                                                          \
	X(OPEN, "open")                                                                            \
	X(LENGTH, "length")                                                                        \
	X(DISCARD, "discard")                                                                      \
	X(REVERT, "revert")                                                                        \
	X(CLOSE, "close")                                                                          \
	X(CHECKPOINT, "checkpoint")                                                                \
	X(RESIZE, "resize")                                                                        \
	X(DURABLE, "durable")                                                                      \
	X(FLUSHED, "flushed")                                                                      \
	X(WORKER, "worker")                                                                        \
	X(WORKER_END, "worker-end")                                                                \
	X(STREAM, "stream")                                                                        \
	X(FOR_LATER, "for-later")                                                                  \
	X(AHEAD, "ahead")                                                                          \
	X(NEXT, "next")                                                                            \
	X(NO_MORE, "no-more")                                                                      \
	X(STREAM_END, "stream-end")                                                                \
	X(DROPPED, "dropped")

enum lfb_op {
#define X(name, text) LFB_OP_##name,
	LFB_OPS(X)
#undef X
		LFB_OP_COUNT
};

/* A stream's row has its flags and its depth in one number. */
#define LFB_RECORDED_DEPTH_UNIT 256U
#define LFB_RECORDED_START 128U /* It read from its opening. */

struct lfb_record {
	enum lfb_op op;
	uint32_t worker, file; /* Numbered from 1, as they open; 0 for none. */
	uint64_t page, value;
};

extern const char *const lfb_op_names[LFB_OP_COUNT];

#endif
