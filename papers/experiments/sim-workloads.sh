#!/usr/bin/env bash
# Seven workloads from 1 simulated core to 128. See papers/design.md.
# shellcheck source=papers/lib/experiment.sh
source "$(dirname "$0")/../lib/experiment.sh"
keep_files_in_memory

# 131,072 frames. Runs are of equal work, so that all have warmed their caches as far.
reads=(--threads "1,8,32,128" --write-share 0 --page-size 512B --pool-size "$(megabytes 64)")
fits=(--data-size "$(megabytes 56)") overflows=(--data-size "$(megabytes 512)")

simulate "one page, viewed" 1000000 "${reads[@]}" --workload hot --data-size 1MB --access view
simulate "uniform hits" 2000000 "${reads[@]}" --workload uniform "${fits[@]}"
simulate "zipf hits" 2000000 "${reads[@]}" --workload zipf "${fits[@]}"
simulate "one page, pinned" 1000000 "${reads[@]}" --workload hot --data-size 1MB
simulate "descent" 2000000 "${reads[@]}" --workload descent "${fits[@]}"
simulate "uniform eviction" 400000 "${reads[@]}" --workload uniform "${overflows[@]}"
simulate "zipf eviction" 400000 "${reads[@]}" --workload zipf "${overflows[@]}"

table "Operations a second, by cores. The rest is of 128: the line that took most of their time, if 1% or more." <<'END'
groups(.case) | {workload: first.case} + columns(.threads; speed) + (last | {
	efficiency: (.efficiency | percent),
	"waiting for": (if .hot_line_share >= 0.01 then "\(.hot_line) (\(.hot_line_share | percent))" else "-" end)
})
END
plot "Reads, with default options" cores "operations a second" "set logscale y; set yrange [*:*]" \
	<<<'.[] | point(.case; .threads; "ops_per_sec")'
publish
