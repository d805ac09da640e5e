/* spare_file.h - A data file's spare, from its open to its removal. All need the reservation. */
#ifndef LFB_FILE_SPARE_FILE_H
#define LFB_FILE_SPARE_FILE_H

#include "file/error.h"
#include "file/registry.h"

/* One open of a data file. */
struct lfb_opening {
	struct lfb_registry *files;
	struct lfb_inode *inode;
	const char *path;
	unsigned flags;
	int descriptor; /* The default storage's, or negative. */
};

/*
 * For a file's first open, and its first writable one. A writable open repairs the file and, if
 * the pool writes twice, leaves it with a spare. A read-only one mends the pages in memory.
 */
int lfb_spare_file_open(struct lfb_error *why, const struct lfb_opening *opening);

/* Leaves the spare for the next writable open. Readers get mended pages if any @may_be_torn. */
void lfb_spare_file_abandon(struct lfb_registry *files, struct lfb_inode *inode, bool may_be_torn);

/* For a file with no pages in the pool. The spare stays if it may still be needed. */
void lfb_spare_file_close(struct lfb_registry *files, struct lfb_inode *inode);

/* Follows the removal of @path, which was @inode if it is open. */
int lfb_spare_file_remove(struct lfb_error *why, struct lfb_registry *files, const char *path,
			  struct lfb_inode *inode);

#endif
