#!/usr/bin/env bash
# Throughput from 2 to 128 threads. See papers/targets.md.
# shellcheck source=papers/lib/experiment.sh
source "$(dirname "$0")/../lib/experiment.sh"
keep_files_in_memory

measure "" 31 400ms run --threads 2,16,128 --write-share 0 \
	--pool-size "$(megabytes 64),$(megabytes 288)" --data-size "$(megabytes 256)"

kind='if .pool_pages < .data_pages then "eviction" else "hits" end'
table "Uniform reads. Operations a second: median (spread). 128 threads must keep 90% of 2." <<END
groups(.pool_pages) | (last.ops_per_sec / first.ops_per_sec) as \$kept
| {workload: (first | $kind)} + columns("\(.threads) threads"; speed)
	+ {"128 / 2": (\$kept | percent), reached: (\$kept >= 0.9 | verdict)}
END
plot "Uniform reads" threads "operations a second" \
	<<<".[] | point(.engine; .threads; \"ops_per_sec\") + {panel: ($kind)}"
publish
