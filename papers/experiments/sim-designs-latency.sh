#!/usr/bin/env bash
# The five designs with dirty pages on a slow disk, on simulated cores. See papers/appendix/designs.md.
# shellcheck source=papers/lib/designs.sh
source "$(dirname "$0")/../lib/designs.sh"
keep_files_in_memory

simulate "" 100ms --reclaim "$five_designs" --policy clock --threads 8,16,32,64,128 \
	--write-share 50% --disk-latency 200us --no-sync --pool-size 8MB --data-size 32MB
compare_five_designs "Half updates, with 200 µs for each read and write"
publish
