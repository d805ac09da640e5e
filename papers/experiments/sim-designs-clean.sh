#!/usr/bin/env bash
# The five designs on clean pages, on simulated cores. See papers/appendix/designs.md.
# shellcheck source=papers/lib/designs.sh
source "$(dirname "$0")/../lib/designs.sh"
keep_files_in_memory

# Two rounds of the background writer.
simulate "" 20ms --reclaim "$five_designs" --policy clock --threads 8,16,32,64,128 \
	--write-share 0 --pool-size "$(megabytes 64)" --data-size "$(megabytes 512)"
compare_five_designs "Clean pages, from the kernel's cache"
publish
