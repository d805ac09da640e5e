#!/usr/bin/env bash
# lfbuf beside RocksDB 11, from one thread to more than there are cores. See papers/paper.md.
# shellcheck source=papers/lib/experiment.sh
source "$(dirname "$0")/../lib/experiment.sh"
# shellcheck source=papers/lib/rivals.sh
source "$papers/lib/rivals.sh"
build_against_rocksdb_11
bench=$newer_bench
keep_files_in_memory

cores=$(nproc)
threads=$cores
while ((${threads%%,*} > 1)); do
	threads=$(((${threads%%,*} + 3) / 4)),$threads
done
threads+=,$((cores < 64 ? 128 : 4 * cores))
race=(run --engine 'lfbuf,rocksdb-hcc,rocksdb-lru' --threads "$threads" --write-share 0
	--workload 'uniform,zipf' --data-size "$(megabytes 256)")

measure hits 9 200ms "${race[@]}" --pool-size "$(megabytes 288)"
measure eviction 11 200ms "${race[@]}" --pool-size "$(megabytes 64)"

table "Operations a second: median (spread). The ratio is to the faster rival." <<'END'
groups([.case, .workload]) | groups(.threads) | races
| {workload: .title, threads, lfbuf: speed} + (.rivals | columns(.engine; speed)) + {ratio: (.lead | ratio)}
END
table "The most threads over one thread a core. On uniform reads lfbuf must keep 0.9." <<END
groups([.case, .workload]) | {workload: "\(first.workload) \(first.case)"}
+ ([groups(.engine) | one(.threads == $cores) as \$few | last | .kept = over(\$few)]
	| columns(.engine; .kept | ratio)
	+ {reached: (first | if .workload == "uniform" then .kept | reaches(0.9) else null end)})
END
plot "lfbuf and RocksDB 11" threads "operations a second" <<'END'
.[] | point(.engine; .threads; "ops_per_sec") + {panel: "\(.workload) \(.case)"}
END
publish
