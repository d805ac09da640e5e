/* life.h - One process: it recovers the tree, checks it, and uses it until it dies. */
#ifndef STRESS_BTREE_LIFE_H
#define STRESS_BTREE_LIFE_H

#include <stdatomic.h>

#include "ledger.h"
#include "shape.h"
#include "support/disk.h"

#define DATA_PATH "data"
#define LOG_PATH "log"

/* It comes with the nth call of some kind; 0 is never. */
struct death {
	enum disk_op op;  /* DISK_OPS for any. */
	const char *path; /* NULL for any. */
	uint64_t nth;
	bool awaits_log_sync; /* It is put off until the log's next sync. */
};

struct life {
	/* Given. */
	struct btree_options options;
	struct ledger *ledger;
	struct rng rng;
	unsigned steps; /* For all clients together. Then it closes the tree. */
	unsigned burst; /* Updates of one key in a step. More fill the log sooner. */
	struct death death;
	bool counts_recovery; /* Otherwise calls count only once the tree has been checked. */
	bool cuts_power;      /* Otherwise the next life finds the kernel's cache as it is. */

	/* Results. */
	struct disk *remains; /* After a power cut. */
	bool recovered, met_torn_page, died_in_split;
	uint64_t committed_updates; /* Of earlier lives, all found again. */
	uint64_t checkpoints;	    /* That cut the log while clients ran. */
	struct shape shape;

	/* Its own. */
	atomic_bool counting, dead;
	_Atomic uint64_t calls;
};

/* The options' storage must be a crashable disk. */
void life_run(struct life *life);

#endif
