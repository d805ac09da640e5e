#!/usr/bin/env bash
# Thread B at its own numbers of clients, on simulated cores. See papers/appendix/thread-b.md.
# shellcheck source=papers/lib/designs.sh
source "$(dirname "$0")/../lib/designs.sh"
keep_files_in_memory

# The sizes are those of thread-b.sh. Misses are rare, so it takes many operations to settle.
simulate "" 1500000 --reclaim locked-sweep,atomic-sweep,bgreclaimer,partitioned --policy clock \
	--workload select-only --threads 8,16,32,64,128 --pool-size 126576KB --data-size 125MB
compare_designs "Select-only, the pool 0.1% smaller than the working set" bgreclaimer \
	"bgreclaimer / locked-sweep" locked
publish
