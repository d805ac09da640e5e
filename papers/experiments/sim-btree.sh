#!/usr/bin/env bash
# The example's B+tree from 1 simulated core to 128. See docs/btree.md.
# shellcheck source=papers/lib/experiment.sh
source "$(dirname "$0")/../lib/experiment.sh"

tree=(--workload btree --threads '1,8,32,128' --pool-size "$(megabytes 64)" --data-size "$(megabytes 56)")
simulate "gets, pages of 512 B" 4ms "${tree[@]}" --write-share 0 --page-size 512B
simulate "gets, pages of 8 KiB" 4ms "${tree[@]}" --write-share 0
simulate "5% puts, pages of 8 KiB" 4ms "${tree[@]}" --write-share 5% --commit-every 0

table "Operations a second, by cores, in a tree that fits in the pool. The rest is of 128." <<'END'
groups(.case) | {workload: first.case} + columns(.threads; speed) + (last | {
	efficiency: (.efficiency | percent), "waiting for": hot_line
})
END
publish
