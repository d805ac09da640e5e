#!/usr/bin/env bash
# When do reclaimers beat workers that sweep for themselves? See papers/appendix/designs.md.
# shellcheck source=papers/lib/experiment.sh
source "$(dirname "$0")/../lib/experiment.sh"
keep_files_in_memory

both=(--no-background-threads="off,on" --policy clock --threads "8,32,128" --no-sync
	--pool-size "$(megabytes 32)" --data-size "$(megabytes 128)")

simulate "clean pages" 16ms "${both[@]}" --write-share 0
simulate "half updates" 16ms "${both[@]}" --write-share 50%
simulate "half updates, 20 µs disk" 20ms "${both[@]}" --write-share 50% --disk-latency 20us
simulate "half updates, 200 µs disk" 100ms "${both[@]}" --write-share 50% --disk-latency 200us

table "The partitioned design with its background threads and without. Operations a second." <<'END'
groups([.case, .threads]) | one(.no_background_threads) as $alone
| one(.no_background_threads | not) | {
	workload: .case, threads, "with": speed, without: ($alone | speed),
	"with / without": (.ops_per_sec / $alone.ops_per_sec | times), swept: (swept_share | percent),
	"writes by workers": (share(.writes_by_worker; .writes) | percent)
}
END
publish
