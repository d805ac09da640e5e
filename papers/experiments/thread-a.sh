#!/usr/bin/env bash
# Does a background writer that fills the freelist help? See papers/appendix/thread-a.md.
# shellcheck source=papers/lib/designs.sh
source "$(dirname "$0")/../lib/designs.sh"
keep_files_in_memory

# The data is 3.6 times the pool, as it was there.
measure "" 7 250ms run --reclaim locked-sweep,bgwriter,partitioned --policy clock \
	--workload select-only --threads 8,16,32,64 --pool-size "$(megabytes 128)" \
	--data-size "$(megabytes 460)"
compare_designs "Select-only, the data 3.6 times the pool" bgwriter "bgwriter / locked-sweep" locked
publish
