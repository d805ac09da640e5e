#!/usr/bin/env bash
# lfbuf beside the two caches of two versions of RocksDB, at two threads. See papers/paper.md.
# shellcheck source=papers/lib/experiment.sh
source "$(dirname "$0")/../lib/experiment.sh"
# shellcheck source=papers/lib/rivals.sh
source "$papers/lib/rivals.sh"
build_against_rocksdb_11
keep_files_in_memory

race() {
	local reads=(run --engine 'lfbuf,rocksdb-hcc,rocksdb-lru' --threads 2 --write-share 0)
	local hits=("${reads[@]}" --pool-size "$(megabytes 1024)" --data-size "$(megabytes 896)")

	measure hits 11 200ms "${hits[@]}" --workload uniform,zipf
	measure "hits, dependent keys" 9 200ms "${hits[@]}" --workload uniform --dependent
	measure page 11 100ms "${reads[@]}" --pool-size "$(megabytes 1024)" --data-size 1MB \
		--workload hot --access pin,view
	measure eviction 21 150ms "${reads[@]}" --pool-size "$(megabytes 256)" \
		--data-size "$(megabytes 2048)" --workload uniform,zipf
	measure "eviction, small pool" 11 100ms "${reads[@]}" --pool-size 4MB --data-size 32MB --workload uniform
}

race
older_rows=$(query length)
bench=$newer_bench race

# Each build has its own lfbuf, in the same rounds as its RocksDB.
races="def all_races: [(.[:$older_rows], .[$older_rows:]) | groups([.case, .workload]) | races
	| .version = .rivals[0].engine_version];"
table "lfbuf over the fastest of the four caches, which is the one that leaves it the least lead." <<END
$races {
	"uniform hits": [4, 8], "zipf hits": [3, 6], "uniform hits, dependent keys": [1.5, 2.2],
	"one hot page, pinned": [1.3, 2], "one hot page, viewed": [12, 25],
	"uniform eviction": [1.1, 1.25], "zipf eviction": [1.2, 1.7]
} as \$targets | all_races | groups(.title) | min_by(.lead.ratio) | \$targets[.title] as [\$must, \$aim] | {
	workload: .title, rival: "\(.version), \(.rivals | fastest.engine)", ratio: (.lead | ratio),
	"must reach": (\$must | times), aim: (\$aim | times),
	reached: (if \$must then .lead | reaches(\$must) else null end)
}
END
table "Operations a second: median (spread). RocksDB has no views, so its figures stand for both kinds of access." <<END
$races all_races | groups(.title)[] | {workload: .title, "built with": .version, lfbuf: speed}
	+ (.rivals | columns(.engine; speed))
END
plot "lfbuf over RocksDB at two threads, with 95% intervals" "" "lfbuf's throughput, over the rival's" \
	"set logscale y 2; set yrange [0.5:*]; set format y '%gx'; set key maxcols 2" <<END
$races all_races[] | . as \$lfbuf
| (.title | sub(",? (?<rest>hits.*|eviction.*|pinned|viewed)"; "\n\(.rest)") | sub(", "; ",\n")) as \$x
| .rivals[] | . as \$rival | \$lfbuf | over(\$rival) | ratio_point("\(\$rival.engine_version), \(\$rival.engine)"; \$x)
END
publish
