#!/usr/bin/env bash
# What reclaimers cost when nothing is evicted. See papers/appendix/designs.md.
# shellcheck source=papers/lib/experiment.sh
source "$(dirname "$0")/../lib/experiment.sh"
keep_files_in_memory

measure "" 81 100ms run --reclaim partitioned,bgreclaimer --no-background-threads=off,on \
	--policy clock --workload select-only --threads 2 --pool-size 64MB --data-size 56MB

table "Select-only at two threads, with the data in the pool. Operations a second: median (spread)." <<'END'
groups(.reclaim) | one(.no_background_threads) as $without | one(.no_background_threads | not) | {
	design: .reclaim, "without background threads": ($without | speed), "with them": speed,
	ratio: (over($without) | ratio),
	"background CPU": (.background_cpu_ns | time), evictions,
	swept: .buffers_backend_clocksweep, touched: .buffers_touched_freelist
}
END
publish
