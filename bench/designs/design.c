/* design.c - The list of designs. */
#include "designs/design.h"

#include "designs/sources.h"
#include "kit/memory.h"
#include "pool/pool.h"

static const struct design designs[] = {
	{ "partitioned", NULL, .has_marks = true },
	{ "locked-sweep", &locked_sweep_source, .has_marks = false },
	{ "bgwriter", &bgwriter_source, .has_marks = false },
	{ "bgreclaimer", &bgreclaimer_source, .has_marks = true },
	{ "atomic-sweep", &atomic_sweep_source, .has_marks = false },
};

const char *design_name(size_t index)
{
	return index < COUNT_OF(designs) ? designs[index].name : NULL;
}

const struct design *design_at(size_t index)
{
	return &designs[index];
}

int design_open(const struct design *design, const lfb_pool_options *options, lfb_pool **out)
{
	if (!design->source)
		return lfb_pool_open(options, out);

	lfb_pool_options undivided = *options;

	undivided.partitions = 1;
	return lfb_pool_open_with(&undivided, design->source, out);
}
