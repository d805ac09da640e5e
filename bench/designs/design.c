/* design.c - Finding a design, and opening a pool with it. The list is in meson.build. */
#include "designs/design.h"

#include "designs/list.h"
#include "kit/memory.h"
#include "pool/pool.h"

#define DECLARE(name, symbol) extern const struct design symbol;
#define ENTRY(name, symbol) { name, &(symbol) },

EACH_DESIGN(DECLARE)

static const struct design partitioned_design = { .has_marks = true, .has_partitions = true };

static const struct {
	const char *name;
	const struct design *design;
} designs[] = { { "partitioned", &partitioned_design }, EACH_DESIGN(ENTRY) };

const char *design_name(size_t index)
{
	return index < COUNT_OF(designs) ? designs[index].name : NULL;
}

const struct design *design_at(size_t index)
{
	return designs[index].design;
}

int design_open(const struct design *design, const lfb_pool_options *options, lfb_pool **out)
{
	lfb_pool_options fitted = *options;

	if (!design->has_partitions)
		fitted.partitions = 1;
	return lfb_pool_open_with(&fitted, design->source, out);
}
