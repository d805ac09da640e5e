/* slow_storage.h - lfbuf's storage on the simulated disk. */
#ifndef BENCH_ENGINES_SLOW_STORAGE_H
#define BENCH_ENGINES_SLOW_STORAGE_H

#include <lfbuf.h>

#include "workloads/config.h"
#include "workloads/data.h"

/* A pool takes @calls as its storage, and the whole as its storage_arg. */
struct slow_storage {
	lfb_storage calls;
	char *mapping; /* Of the scratch file, as long as it was at first. */
	size_t mapped_bytes;
};

/* Returns false after calling fail(). */
bool slow_storage_open(struct slow_storage *storage, const struct config *config,
		       const struct data_file *data);
void slow_storage_close(struct slow_storage *storage);

#endif
