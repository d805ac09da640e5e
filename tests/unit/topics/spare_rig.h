/* spare_rig.h - What the tests of the double write do to files, behind the pool's back. */
#ifndef UNIT_SPARE_RIG_H
#define UNIT_SPARE_RIG_H

#include "job.h"

#define SPARE_PATH SPARE_OF(DATA_PATH)

#define open_logged(...) rig_open(.logged = true, .minds_spares = true, __VA_ARGS__)

/* Writes what is dirty, and syncs nothing. */
void write_back(void);
/* Leaves the files as a killed process would. rig.file is then not open. */
void stop_short(void);
/* Spoils the second half of a page of the file at @fd. */
void tear(int fd, uint64_t page_no);
/* On the rig's disk, or else in the file system. */
bool file_exists(const char *path);

/* Opens @path in a pool of its own, which has no log, and gives the version of a page. */
uint64_t version_seen_by_another(struct disk *disk, const char *path, unsigned flags,
				 uint64_t page_no);

/* A verify_page() for the rig's file. */
int refuse_damage(void *arg, const lfb_file *file, uint64_t page_no, const void *data);

#endif
