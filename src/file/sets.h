/*
 * sets.h - Sets of open files, so that a call costs the files that concern it, and not all.
 *
 * Every file has a place on a shelf, and a bit there for each set. Whoever makes a file belong to a
 * set then joins it, with no lock. A reader drops those that belong no more.
 */
#ifndef LFB_FILE_SETS_H
#define LFB_FILE_SETS_H

#include "sys/base.h"

struct lfb_inode;

enum lfb_file_set {
	FILES_OPEN,
	FILES_WATCHED,	/* Open for writing, and others could cut or replace it. */
	FILES_TO_SYNC,	/* A checkpoint has something to do for it, or to report. */
	FILES_WITH_LSN, /* It holds back the recovery LSN. */
	FILES_OVERDUE,	/* It should be synced, to free room in its spare. */
	FILE_SETS
};

/* A file's place, or a cursor. Shelves last as long as the pool. */
struct lfb_place {
	struct lfb_shelf *shelf;
	unsigned slot;
};

/* Wait-free. The file must stay open meanwhile. */
void lfb_set_join(const struct lfb_inode *inode, enum lfb_file_set set);

/* The rest need the registry's lock. */

/* Gives a file a place, in FILES_OPEN. False if there is no memory. */
bool lfb_shelves_add(struct lfb_shelf **shelves, struct lfb_inode *inode);
void lfb_shelves_remove(const struct lfb_inode *inode);
void lfb_shelves_free(struct lfb_shelf *shelves);

/* The first member at or after @cursor, which moves past it; or NULL. */
struct lfb_inode *lfb_set_next(struct lfb_place *cursor, enum lfb_file_set set);

#endif
