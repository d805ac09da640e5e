#!/usr/bin/env bash
# Does a dedicated reclaimer help? See papers/appendix/thread-b.md.
# shellcheck source=papers/lib/designs.sh
source "$(dirname "$0")/../lib/designs.sh"
keep_files_in_memory

# 15,822 frames. Of the 16,000 pages, select-only visits 15,838.
measure "" 9 150ms run --reclaim atomic-sweep,bgreclaimer,partitioned --policy clock \
	--workload select-only --threads 8,16,32,64,128 --pool-size 126576KB --data-size 125MB
compare_designs "Select-only, the pool 0.1% smaller than the working set" bgreclaimer \
	"bgreclaimer / atomic-sweep" atomic
publish
