/* stats.c - Treats lfb_stats as an array, so that a new counter needs no line here. */
#include "engines/stats.h"

void stats_subtract(lfb_stats *stats, const lfb_stats *earlier)
{
	for (size_t at = 0; at < sizeof(*stats); at += sizeof(uint64_t))
		if (at < offsetof(lfb_stats, frames) || at > offsetof(lfb_stats, resident_pages))
			*(uint64_t *)((char *)stats + at) -=
				*(const uint64_t *)((const char *)earlier + at);
}
