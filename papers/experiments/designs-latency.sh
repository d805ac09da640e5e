#!/usr/bin/env bash
# The five designs, with dirty pages on a simulated slow disk. See papers/appendix/designs.md.
# shellcheck source=papers/lib/designs.sh
source "$(dirname "$0")/../lib/designs.sh"
keep_files_in_memory

slow=(run --reclaim "$five_designs" --policy clock --write-share 50% --disk-latency 200us --no-sync
	--pool-size 8MB --data-size 32MB)

# The warm-up has a fast disk. Two threads need longer to outrun the pages that it cleaned.
measure "" 9 800ms "${slow[@]}" --threads 2
measure "" 9 350ms "${slow[@]}" --threads 8,32
# These keep two cores busy, so they drift with the machine.
measure "" 11 350ms "${slow[@]}" --threads 128
compare_five_designs "Half updates, with 200 µs for each read and write"
publish
