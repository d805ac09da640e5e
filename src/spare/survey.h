/* survey.h - Reading a spare that may be anything: whole, torn, cut, damaged, or no spare at all.
 */
#ifndef LFB_SPARE_SURVEY_H
#define LFB_SPARE_SURVEY_H

#include <string.h>

#include "spare/format.h"
#include "spare/stored.h"

#define SECTOR_BYTES 512U

static inline bool lfb_all_zeros(const void *data, size_t bytes)
{
	return !*(const char *)data && memcmp(data, (const char *)data + 1, bytes - 1) == 0;
}

enum lfb_spare_kind {
	SPARE_BLANK, /* It has nothing to lose. */
	SPARE_SOUND,
	SPARE_ALIEN, /* Some other file has the name. */
	SPARE_UNREADABLE,
};

/* A label says that the copy is there. It may not be whole. */
struct lfb_listed_copy {
	uint64_t page_no, checksum, sequence;
};

struct lfb_spare_survey {
	enum lfb_spare_kind kind;
	const char *problem; /* Of the last two kinds. */
	struct lfb_spare_mark mark;
	bool cut;
	/* Those that are neither retired nor void: by page, and the newest first. */
	struct lfb_listed_copy *copies;
	size_t count;
};

/* Uses a page of @scratch. Free @copies with lfb_free(). */
int lfb_spare_survey(const struct lfb_stored *spare, void *scratch, struct lfb_spare_survey *out);
/* The first step of that: it finds the kind, and lists no copies. */
int lfb_spare_glance(const struct lfb_stored *spare, void *scratch, struct lfb_spare_survey *out);

#endif
