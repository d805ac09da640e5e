/* sources.h - The historical designs, oldest first. Each needs a pool of one partition. */
#ifndef BENCH_DESIGNS_SOURCES_H
#define BENCH_DESIGNS_SOURCES_H

#include "reclaim/reclaim.h"

extern const struct lfb_source locked_sweep_source, bgwriter_source, bgreclaimer_source,
	atomic_sweep_source;

#endif
