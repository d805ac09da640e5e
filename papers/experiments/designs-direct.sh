#!/usr/bin/env bash
# The five designs, with dirty pages and direct I/O. See papers/appendix/designs.md.
# shellcheck source=papers/lib/designs.sh
source "$(dirname "$0")/../lib/designs.sh"

measure "" 11 250ms run --reclaim "$five_designs" --policy clock --workload uniform --threads 2,8,32,128 \
	--write-share 50% --direct --no-sync --pool-size 8MB --data-size 32MB
compare_five_designs "Half updates, with direct I/O"
publish
