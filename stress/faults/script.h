/*
 * script.h - One life of a pool that makes every kind of call, and carries on after errors.
 */
#ifndef FAULTS_SCRIPT_H
#define FAULTS_SCRIPT_H

#include "intercept.h"
#include "support/disk.h"

#define SCRIPT_PAGE_SIZE ((size_t)1024)

/* This file must exist, as pagefile_fill() makes it with file number 0. */
#define SCRIPT_PATH "old.db"
#define SCRIPT_PAGES 64

/* A sweep costs the square of its script's length, so there are several short ones. */
enum script_act { ACT_PAGES, ACT_SIZES, ACT_OTHER_FILES, SCRIPT_ACTS };

struct script_setup {
	enum script_act act;
	struct disk *disk; /* NULL for real files, in the working directory. */
	bool reclaimers;
	bool stamped; /* Write through stamp_page(). */
	const char *policy;
	int error; /* The one way in which a call may fail. */
	void (*heal)(const struct script_setup *setup);
};

extern struct trap log_trap;

/*
 * Aborts unless each call either works or fails cleanly, and unless, once healed, the
 * pool is sound and the files hold every change that was accepted. Returns how many
 * calls failed.
 */
unsigned run_script(const struct script_setup *setup);

#endif
