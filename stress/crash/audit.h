/*
 * audit.h - Judging the files that a crash left.
 */
#ifndef CRASH_AUDIT_H
#define CRASH_AUDIT_H

#include "engine.h"

/* Counts of sectors, since a crash may tear a page. */
struct findings {
	uint64_t lost;	  /* Older than a change that was promised to be durable. */
	uint64_t ahead;	  /* Newer than the durable log. */
	uint64_t garbage; /* Never an image of that sector. */
};

/*
 * Adds to @findings. @fds has -1 for a missing file. @safe_below is the ledger's, as
 * read before the crash.
 */
void audit(const int fds[ENGINE_FILES], struct ledger *ledger, uint64_t safe_below,
	   struct findings *findings);

/* Aborts, naming the plan, if any promise was broken. */
void require_sound(const struct findings *findings, const struct engine_plan *plan);

#endif
