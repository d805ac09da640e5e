/*
 * repair.h - Deciding which pages of a data file to replace with their copies.
 *
 * X5  Without verify_page a torn page looks like any other. So copies are used only if the spare
 *     is uncut and shows itself to be this file's, and never over a page that it knows is newer.
 */
#ifndef LFB_SPARE_REPAIR_H
#define LFB_SPARE_REPAIR_H

#include "spare/survey.h"

struct lfb_repair {
	struct lfb_stored data, spare;
	const char *spare_path;
	const lfb_file *file; /* For verify_page. */
	/* Gets the right contents of each page that has a copy, and whether a read gives them
	 * already. */
	int (*mend)(struct lfb_repair *repair, uint64_t page_no, void *image, bool same);
	void *arg;

	enum lfb_spare_kind kind;
	const char *problem; /* With -EUCLEAN: why the spare can be neither used nor ignored. */
};

/* Calls mend() in the order of the pages. After -EUCLEAN it has not been called. */
int lfb_repair_run(struct lfb_repair *repair);

#endif
