/*
 * design.h - Ways to find victims, each on the same pool; --reclaim chooses one.
 *
 * docs/writing-a-design.md has the contract, and how to add one.
 */
#ifndef BENCH_DESIGNS_DESIGN_H
#define BENCH_DESIGNS_DESIGN_H

#include <lfbuf.h>

struct design {
	const struct lfb_source *source; /* NULL for the library's. */
	bool has_marks;			 /* It heeds the options low_mark and high_mark. */
	bool has_partitions;		 /* If not, its pool always has one. */
	bool takes_locks;		 /* A miss may lock a mutex. */
};

/* For arg_choice(), and what its result stands for. The first is lfbuf's own. */
const char *design_name(size_t index);
const struct design *design_at(size_t index);

/* As lfb_pool_open(). */
int design_open(const struct design *design, const lfb_pool_options *options, lfb_pool **out);

#endif
