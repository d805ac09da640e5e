#!/usr/bin/env bash
# The present hits and evictions over those of a pool whose every pin is a call that writes the
# header. See papers/paper.md.
# shellcheck source=papers/lib/experiment.sh
source "$(dirname "$0")/../lib/experiment.sh"
cd "$scratch"
build_commit 3fa9eb8 bench/lfb-bench 3fa9eb8
cp "$bench" present
keep_files_in_memory

race() { # CASE ROUNDS DURATION ARGUMENT...
	record "$1" compare ./3fa9eb8 ./present "${@:4}" --error-rate 5% \
		--repeat "$(full_or_quick "$2" 12)" --duration "$(full_or_quick "$3" 1ms)"
}

reads=(--threads 2 --write-share 0)
hits=("${reads[@]}" --pool-size "$(megabytes 1024)" --data-size "$(megabytes 896)")
misses=("${reads[@]}" --pool-size "$(megabytes 64)" --data-size "$(megabytes 512)")

race "uniform hits" 21 1s "${hits[@]}" --workload uniform
race "zipf hits" 41 1s "${hits[@]}" --workload zipf
race "uniform hits, dependent keys" 41 400ms "${hits[@]}" --workload uniform --dependent
race "one hot page, pinned" 31 50ms "${hits[@]}" --workload hot --data-size 1MB
race "uniform eviction" 41 400ms "${misses[@]}" --workload uniform
race "zipf eviction" 41 400ms "${misses[@]}" --workload zipf

table "Operations a second at two threads: medians, and the median ratio with its 95% interval." <<'END'
{
	"uniform hits": [1.25, 2.5], "zipf hits": [1.5, 2.2], "uniform hits, dependent keys": [1, 1.15],
	"one hot page, pinned": [4, 6.5], "uniform eviction": [0.97, 1.05], "zipf eviction": [0.97, 1.05]
} as $targets | .[] | $targets[.case] as [$must, $aim] | {
	workload: .case, "3fa9eb8": (.old_ops_per_sec | count), present: (.new_ops_per_sec | count),
	ratio: ratio, "must reach": "\($must)x", aim: "\($aim)x",
	reached: reaches($must)
}
END
publish
