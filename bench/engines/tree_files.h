/*
 * tree_files.h - The files of the B+tree workloads: loaded once, and audited after updates.
 *
 * The keys are 0, 1, 2 and so on. Put in that order, they leave each leaf half full, so the key
 * says which leaf it is in. A value holds its key, and the number of the trial that put it.
 */
#ifndef BENCH_ENGINES_TREE_FILES_H
#define BENCH_ENGINES_TREE_FILES_H

#include <stdatomic.h>

#include "btree/btree.h"
#include "workloads/config.h"
#include "workloads/data.h"

struct tree_files {
	struct data_file data, log;
	uint64_t keys, keys_a_leaf;
	uint8_t trial;
	_Atomic uint8_t *last_trials; /* By key: what the audit must find. */
};

static inline uint64_t tree_value(uint64_t key, uint8_t trial)
{
	return key << 8 | trial;
}

static inline uint64_t tree_key_of(uint64_t value)
{
	return value >> 8;
}

/* Loads them if they are new, and puts the data wholly in the kernel's cache or out of it. */
void tree_files_prepare(struct tree_files *files, const struct config *config);
void tree_files_audit(const struct tree_files *files, const struct config *config);
void tree_files_remove(struct tree_files *files);

#endif
