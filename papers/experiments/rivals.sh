#!/usr/bin/env bash
# lfbuf beside RocksDB's two caches and the floor, at two threads. See papers/rivals.md.
# shellcheck source=papers/lib/experiment.sh
source "$(dirname "$0")/../lib/experiment.sh"
keep_files_in_memory
give_all_huge_pages

race=(run --engine 'lfbuf,rocksdb-hcc,rocksdb-lru,floor' --threads 2 --write-share 0)
hits=("${race[@]}" --pool-size "$(megabytes 1024)" --data-size "$(megabytes 896)")

measure hits 9 250ms "${hits[@]}" --workload uniform,zipf
measure "hits, dependent keys" 7 250ms "${hits[@]}" --workload uniform --dependent
measure page 15 200ms "${race[@]}" --pool-size "$(megabytes 1024)" --data-size 1MB --workload hot \
	--access pin,view
measure eviction 51 150ms "${race[@]}" --pool-size "$(megabytes 256)" \
	--data-size "$(megabytes 2048)" --workload uniform,zipf

table "Operations a second at two threads: median (spread). The ratio is to the faster rival. The floor is a bound." <<'END'
{
	"uniform hits": [4, 8], "zipf hits": [3, 6], "uniform hits, dependent keys": [1.5, 2.2],
	"one hot page, pinned": [1.3, 2], "one hot page, viewed": [12, 25],
	"uniform eviction": [1.1, 1.25], "zipf eviction": [1.2, 1.7]
} as $targets | groups([.case, .workload]) | races
| $targets[.title] as [$must, $aim]
| {workload: .title, lfbuf: speed} + (.rivals | columns(.engine; speed)) + {
	ratio: (.vs_best_rival | times), "must reach": "\($must)x", aim: "\($aim)x",
	reached: (if .vs_best_rival >= $aim then "the aim" else .vs_best_rival >= $must | verdict end)
}
END
plot "lfbuf and RocksDB at two threads" "" "throughput, over the faster rival's" \
	"set logscale y 2; set yrange [0.125:*]; set format y '%gx'" <<'END'
groups([.case, .workload]) | races
| (.title | sub(",? (?<rest>hits.*|eviction|pinned|viewed)"; "\n\(.rest)") | sub(", "; ",\n")) as $x
| (.ops_per_sec / .vs_best_rival) as $best
| (., .rivals[]) | point(.engine; $x; "ops_per_sec") | (.y, .low, .high) /= $best
END
publish
