/* design.h - Ways to find victims, each on the same pool; --reclaim chooses one. */
#ifndef BENCH_DESIGNS_DESIGN_H
#define BENCH_DESIGNS_DESIGN_H

#include <lfbuf.h>

struct design {
	const char *name;
	const struct lfb_source *source; /* NULL for the library's. */
	bool has_marks;
};

/* For arg_choice(), and what its result stands for. The first is lfbuf's own. */
const char *design_name(size_t index);
const struct design *design_at(size_t index);

/* As lfb_pool_open(). A historical design always gets one partition. */
int design_open(const struct design *design, const lfb_pool_options *options, lfb_pool **out);

#endif
