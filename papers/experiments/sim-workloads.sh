#!/usr/bin/env bash
# The workloads from 1 simulated core to 128. See papers/paper.md.
# shellcheck source=papers/lib/workloads.sh
source "$(dirname "$0")/../lib/workloads.sh"

simulate_workloads 1,8,32,128
for size in 256 64; do
	simulate "uniform eviction, $((size * 128)) frames" 4ms --threads 1,8,32,128 --write-share 0 \
		--pool-size "$(megabytes "$size")" --data-size "$(megabytes $((4 * size)))"
done
simulate "the demo's work, which nearly fits" 4ms --threads 1,8,32,128

table "Operations a second, by cores. The rest is of 128." <<'END'
groups(.case) | {workload: first.case} + columns(.threads; speed) + (last | {
	efficiency: (.efficiency | percent),
	"served by freelists": (share(.freelist_allocs; .buffers_alloc) | percent),
	"waiting for": hot_line
})
END
plot "Default options" cores "operations a second" "set logscale y; set yrange [*:*]" \
	<<<'.[] | point(.case; .threads; "ops_per_sec")'
publish
