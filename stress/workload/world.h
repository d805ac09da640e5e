/* world.h - A pool, its files and their model: what the threads of one run share. */
#ifndef STRESS_WORKLOAD_WORLD_H
#define STRESS_WORKLOAD_WORLD_H

#include "designs/design.h"
#include "pool/pool.h"
#include "support/wal.h"
#include "workload/model.h"

enum medium {
	MEDIUM_MEMORY,
	MEDIUM_FILE,
	MEDIUM_DIRECT,
	/* In memory, and able to say what a power cut would leave. Its calls take a lock. */
	MEDIUM_CRASHABLE,
};

enum file_role {
	FILE_MAIN,
	FILE_ELASTIC,  /* Extended and truncated while in use. */
	FILE_CONSTANT, /* Never changed, so its pages may be discarded at any time. */
	FILE_APART,    /* Random steps leave it alone: it is the program's own. */
	/* Those are open all along. The rest are open only while some thread visits. */
	FILE_VISITED,
	FILE_PASSING, /* Created, filled and removed. */
	FILE_ROLES,
	STANDING_FILES = FILE_VISITED
};

struct plan {
	const char *policy;
	const struct design *design; /* NULL for that of --reclaim. */
	uint32_t frames;
	uint32_t more_frames; /* Resizes may add so many. */
	unsigned partitions;
	enum medium medium;
	uint64_t main_pages, apart_pages;
	bool no_reclaimers, prefer_clean;
	/* Changes are logged, and the pool gets side data and every hook, each of which checks. */
	bool hooked;
	/* The threads could pin every frame between them, so -ENOBUFS is a fair answer. */
	bool may_run_out;
	/* Loads from the test disk may be overtaken, as those from real files are. */
	bool overtaking;
	bool gathers; /* The test disk has transfer(). */
	/* One step in this many works on a whole file or on the pool, not on a page. */
	unsigned chore_odds;
	/* If not 0, most steps go to a few hot pages, and only one in this many may write. */
	unsigned write_odds;
	/* Each call of the test disk sleeps for this long. */
	uint64_t disk_latency_ns;
	/* Each bit makes one kind of step common, so that rare kinds get to meet. */
	uint64_t favoured_steps;
	/* If given, called where it would be awkward for the thread to lose the CPU. */
	void (*linger)(void);
};

/* A detached pin, for any actor to take; see relay_steps.c. */
struct parcel {
	atomic_int stage;
	enum file_role role;
	uint64_t page_no;
	lfb_latch latch;
	lfb_page page;
};

struct world {
	struct plan plan;
	size_t page_size;
	unsigned open_flags;
	struct disk *disk; /* NULL for real files. */
	struct wal wal;
	lfb_pool *pool;
	lfb_worker *worker; /* For the thread that opened the world. */
	struct model_file models[FILE_ROLES];
	lfb_file *files[STANDING_FILES];
	_Atomic uint64_t hot_moves;  /* How often other pages have become the hot ones. */
	int fds[FILE_PASSING];	     /* For looking behind the pool's back. */
	_Atomic uint64_t pages_left; /* Calls of that hook. */
	struct parcel parcels[4];
};

/* One world at a time: real files lie in a scratch folder that becomes the working one. */
void world_open(struct world *world, const struct plan *plan);

/* Checks the pool's invariants, closes it, and compares every file with its model. */
void world_close(struct world *world);

enum file_role world_role_of(const struct world *world, const lfb_file *file);

/* The library's reclaimers, by partition; or NULL under another design. */
static inline struct lfb_reclaimer *world_reclaimers(const struct world *world)
{
	const struct lfb_reclaim *reclaim = &world->pool->reclaim;

	return reclaim->source == &lfb_partitioned_source ? reclaim->state : NULL;
}

static inline void world_linger(const struct world *world)
{
	if (world->plan.linger)
		world->plan.linger();
}

#endif
