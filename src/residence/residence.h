/*
 * residence.h - A page entering and leaving a frame: the table, the policy and the dirty set are
 * kept in step here, whoever asks.
 */
#ifndef LFB_RESIDENCE_RESIDENCE_H
#define LFB_RESIDENCE_RESIDENCE_H

#include "frame/dirty.h"
#include "freelist/queue.h"
#include "policy/policy.h"
#include "residence/roster.h"
#include "residence/side.h"
#include "table/table.h"

/* Where a partition lies, and which of its frames hold no page. */
struct lfb_partition {
	int node; /* Or LFB_ANY_NODE. */
	/* How many of its frames have been handed out; the rest of its run is untouched. */
	alignas(CACHE_LINE) _Atomic uint64_t frames_used;
	/* Frames emptied since. Only hints: the hand reaches any that are missing. */
	struct lfb_queue empties;
	/* In the first of a node's: how many workers have settled there. They take homes in turn.
	 */
	_Atomic unsigned settlers;
};

/* The partitions that threads on one node call home. */
struct lfb_home {
	uint16_t first, count;
};

struct lfb_partition_set {
	_Atomic uint64_t words[LFB_MAX_PARTITIONS / 64];
};

static inline bool lfb_partition_set_has(const struct lfb_partition_set *set, unsigned index)
{
	return atomic_load(&set->words[index / 64]) >> index % 64 & 1;
}

/* The partitions that may have empty frames. In a full pool there are none, and no one writes. */
struct lfb_empties {
	struct lfb_partition_set emptied, untouched;
	struct lfb_partition_set starting; /* Those that have yet to finish their first turn. */
};

/* Frames in use beyond their partition's run, because a shrink found them held. Only hints. */
struct lfb_strays {
	_Atomic uint32_t *frames;
	_Atomic uint32_t count;
};

struct lfb_residence {
	alignas(CACHE_LINE) struct lfb_frames frames;
	struct lfb_table table;
	struct lfb_ranking ranking;
	struct lfb_partition *partitions;
	struct lfb_home *homes; /* By node. */
	unsigned node_limit;
	/* A link for each frame, so that a fence needs no memory to list what it holds. */
	_Atomic uint32_t *next_fenced;
	struct lfb_side side; /* The pool opens and closes it, since its reports name files. */
	struct lfb_strays strays;

	alignas(CACHE_LINE) struct lfb_empties empties;
	alignas(CACHE_LINE) struct lfb_dirty_set dirty;
	struct lfb_roster roster;
	pthread_mutex_t resize_lock;
};

/* New pages that the policy has yet to line up. In a batch they write its queue's lines once. */
struct lfb_arrivals {
	uint32_t frames[LFB_MOST_LINED_UP];
	uint32_t revisits[LFB_MOST_LINED_UP]; /* These wait only while new pages do. */
	uint16_t revisit_lives[LFB_MOST_LINED_UP];
	uint32_t count, revisit_count;
	uint8_t partition;
	bool more_coming; /* The source has further victims in hand, so the next page may wait. */
};

struct lfb_residence_worker {
	struct lfb_residence *shared;
	struct lfb_counters *counts;
	struct lfb_roster_entry *entry;
	int node; /* Where it last found itself. */
	unsigned serial, home, allocations, evictions;
	bool has_home;
	struct lfb_arrivals arrivals;
};

int lfb_residence_open(struct lfb_residence *self, const lfb_pool_options *options);
void lfb_residence_close(struct lfb_residence *self);
int lfb_residence_worker_open(struct lfb_residence_worker *worker, struct lfb_residence *shared);
void lfb_residence_worker_close(struct lfb_residence_worker *worker);

/* For a hit that did not change the word. No rank is higher, so it is no revisit. */
#define LFB_WORD_UNCHANGED STATE_RANK

void lfb_residence_report_hit(struct lfb_residence_worker *worker, const struct lfb_frame *frame,
			      uint64_t before);

/* Tells the policy, if it wants to know, of a hit that found the word @before. */
static inline void lfb_residence_hit(struct lfb_residence_worker *worker,
				     const struct lfb_frame *frame, uint64_t before)
{
	if (unlikely(state_rank(before) < worker->shared->ranking.private_heard_ranks))
		lfb_residence_report_hit(worker, frame, before);
}

static inline uint32_t lfb_residence_find(struct lfb_residence_worker *worker, struct lfb_tag tag)
{
	return lfb_table_find(&worker->shared->table, worker->counts, tag);
}

/*
 * Tries to own a frame last seen EMPTY, or idle and clean, and evicts its page. An idle page may
 * still be pinned in a slot, and then this fails.
 * @replaced is passed to the policy.
 */
bool lfb_residence_claim(struct lfb_residence_worker *worker, uint32_t frame_no, uint64_t seen,
			 bool replaced);
/* Gives the caller's CLAIMED frame a tag and the @bits of a load. False if another has the page. */
bool lfb_residence_enter(struct lfb_residence_worker *worker, uint32_t frame_no, struct lfb_tag tag,
			 uint64_t bits);
/*
 * Makes the page resident under @hold: a pin's, or WRITING. A ring's page has @rank 0, and arrives
 * QUEUED. Fails only if the load was cancelled, or @hold is WRITING and a checkpoint has that (F5).
 */
bool lfb_residence_publish(struct lfb_residence_worker *worker, uint32_t frame_no, uint64_t hold,
			   unsigned rank);
/* Gives up a LOADING, AHEAD, CANCELLED or FENCED frame: its page goes, unwritten. */
void lfb_residence_drop(struct lfb_residence_worker *worker, uint32_t frame_no);

/* These three are for the holder of resize_lock. The first takes a CLAIMED frame out of use. */
void lfb_residence_retire(struct lfb_residence *self, uint32_t frame_no);
/* Makes a frame EMPTY, if it is RETIRED. It must be below its partition's end (Z1). */
void lfb_residence_revive(struct lfb_residence *self, uint32_t frame_no);
/* Points the hand, and the search for empty frames, at a partition's first @run frames. */
void lfb_residence_set_run(struct lfb_residence *self, unsigned partition, uint32_t run);

/* partition.c. How many a pool with these options has on such a machine. */
unsigned lfb_partitions_wanted(const lfb_pool_options *options, unsigned node_count, unsigned cpus);
/* Lays the partitions over @nodes, and places their memory. */
int lfb_partitions_open(struct lfb_residence *self, const int *nodes, unsigned node_count);
void lfb_partitions_close(struct lfb_residence *self);
/* Notes which node the worker is on now, and so which partition is its home. */
void lfb_partition_locate(struct lfb_residence_worker *worker);

/* empties.c. At first every frame is empty. */
void lfb_empties_open(struct lfb_residence *self);
/* Claims an EMPTY frame, from the worker's node if it can, or returns LFB_NO_FRAME. */
uint32_t lfb_empties_take(struct lfb_residence_worker *worker);
void lfb_empties_put(struct lfb_residence_worker *worker, uint32_t frame_no);
/* A partition's run has grown from @old_run. */
void lfb_empties_extend(struct lfb_residence *self, unsigned partition, uint32_t old_run);

#endif
