/*
 * plan.h - What one history of a store is to be, and what came of it.
 */
#ifndef CRASH_RECOVERY_PLAN_H
#define CRASH_RECOVERY_PLAN_H

#include <lfbuf.h>

#include "crash/recovery/log.h"

#define MAX_CLIENTS 128

/* A departure from docs/recovery.md, for a control. */
enum mistake {
	NO_MISTAKE,
	CUT_AT_RECOVERY_LSN,
	NO_IMAGES,
	EARLY_IMAGE_CHOICE, /* Before the log's lock is taken. */
	LATE_DIRTY_MARK,    /* Only after the record is logged. */
	SKIP_BY_PAGE_LSN,
	NO_SYNCS,
	NO_LOG_FLUSH,
	NO_NOTES, /* Though the kernel drops lost writes before it tells. */
};

enum complaint {
	NO_COMPLAINT,
	AHEAD_OF_LOG,
	GARBAGE_WRITTEN,
	NOT_DURABLE,
	STALE_PAGE,
	TORN_FOR_GOOD,
	CHANGE_LOST,
};

struct plan {
	lfb_pool_options options; /* The store adds the sizes and the hooks. */
	unsigned clients;
	bool writes_twice; /* And so logs no images. */
	bool keeps_notes;  /* Step 15. */
	enum mistake mistake;
	enum complaint expected;
};

/* Shared by the processes of a history. */
struct history {
	struct plan plan;
	struct log log;
	_Atomic enum complaint complaint;
	char details[200];
	atomic_bool recovering;
	_Atomic uint64_t abandons;
};

#endif
