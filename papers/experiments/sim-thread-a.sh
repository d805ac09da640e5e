#!/usr/bin/env bash
# Thread A at its own numbers of clients, on simulated cores. See papers/appendix/thread-a.md.
# shellcheck source=papers/lib/designs.sh
source "$(dirname "$0")/../lib/designs.sh"
keep_files_in_memory

simulate "" 20ms --reclaim locked-sweep,bgwriter,atomic-sweep,partitioned --policy clock \
	--workload select-only --threads 8,16,32,64 --pool-size "$(megabytes 128)" \
	--data-size "$(megabytes 460)"
compare_designs "Select-only, the data 3.6 times the pool" bgwriter "bgwriter / locked-sweep" locked
publish
