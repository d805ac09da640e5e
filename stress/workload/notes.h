/* notes.h - What a hooked run keeps in each page's side data, and checks when the page leaves. */
#ifndef STRESS_WORKLOAD_NOTES_H
#define STRESS_WORKLOAD_NOTES_H

#include "workload/actor.h"

/* Each is 0 until a pin sets it, and then one more than its value. Sharers may all set them. */
struct note {
	_Atomic uint64_t file_no, page_no, version;
};

/* These need a latch. The first checks that any note is of this page and @version. */
void note_check(const struct actor *actor, struct spot spot, const lfb_page *page,
		uint64_t version);
void note_write(const struct actor *actor, struct spot spot, const lfb_page *page,
		uint64_t version);

void note_page_left(void *arg, const lfb_file *file, uint64_t page_no, void *side);
/* For a file that has no page in the pool: each note that was made has been handed back. */
void notes_require_none(const struct model_file *model);

#endif
