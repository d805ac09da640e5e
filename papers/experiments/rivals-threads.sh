#!/usr/bin/env bash
# Eviction when threads outnumber cores, beside RocksDB. See papers/rivals.md.
# shellcheck source=papers/lib/experiment.sh
source "$(dirname "$0")/../lib/experiment.sh"
keep_files_in_memory
give_all_huge_pages

measure "" 31 500ms run --engine lfbuf,rocksdb-lru --threads 2,128 --write-share 0 \
	--workload uniform,zipf --pool-size "$(megabytes 256)" --data-size "$(megabytes 2048)"

table "Eviction. Operations a second: median (spread)." <<'END'
.[] | {workload, threads, engine, "operations a second": speed, p50: (.p50_ns | time),
	p99: (.p99_ns | time), "p99.9": (.p999_ns | time)}
END
table "lfbuf at 128 threads." <<'END'
groups(.workload) | first.workload as $workload | one(.engine == "lfbuf" and .threads == 128) as $many
| ($many.ops_per_sec / one(.engine == "lfbuf" and .threads == 2).ops_per_sec) as $kept
| (one(.engine == "rocksdb-lru" and .threads == 128).p999_ns / $many.p999_ns) as $shorter
| {$workload, figure: "throughput, over that at 2 threads", measured: ($kept | percent),
	"must reach": "90%", reached: ($kept >= 0.9 | verdict)},
  {$workload, figure: "LRUCache's p99.9, over lfbuf's", measured: ($shorter | times),
	"must reach": "50x", reached: ($shorter >= 50 | verdict)}
END
plot "Eviction" threads "" <<'END'
.[] | "\(.engine), \(.workload)" as $series
| (point($series; .threads; "ops_per_sec") | .panel = "operations a second"),
	(point($series; .threads; "p999_ns") | .y /= 1e9 | .panel = "p99.9 latency, in seconds")
END
publish
