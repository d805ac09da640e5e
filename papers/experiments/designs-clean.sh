#!/usr/bin/env bash
# The five designs, on clean pages that the kernel has cached. See papers/appendix/designs.md.
# shellcheck source=papers/lib/designs.sh
source "$(dirname "$0")/../lib/designs.sh"
keep_files_in_memory

measure "" 15 250ms run --reclaim "$five_designs" --policy clock --workload uniform --threads 2,8,32,128 \
	--write-share 0 --pool-size 64MB --data-size "$(full_or_quick 512MB 128MB)"
compare_five_designs "Clean pages, from the kernel's cache"
publish
