/* companion.h - Keeping a file that holds another's data beside it, and as private. */
#ifndef LFB_STORAGE_COMPANION_H
#define LFB_STORAGE_COMPANION_H

#include "lfbuf.h"

/*
 * @path and @suffix, in memory from lfb_alloc(). If @path leads to the file system's file @id, its
 * links are resolved, so that every way to the file finds the same companion.
 */
char *lfb_companion_path(const char *path, const lfb_storage_id *id, const char *suffix);

/* These take descriptors of the two files. */

/* False if it belongs to a user who could not have written the file. */
bool lfb_companion_trusted(int file, int companion);
/* Gives it the file's owner and permissions, as far as that lets no one else in. */
void lfb_companion_match(int file, int companion);

#endif
