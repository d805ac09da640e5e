#!/usr/bin/env bash
# Latency against offered load, in an open loop, beside RocksDB 11. See papers/paper.md.
# shellcheck source=papers/lib/experiment.sh
source "$(dirname "$0")/../lib/experiment.sh"
# shellcheck source=papers/lib/rivals.sh
source "$papers/lib/rivals.sh"
build_against_rocksdb_11
bench=$newer_bench
keep_files_in_memory

measure "" 7 400ms run --engine lfbuf,rocksdb-hcc,rocksdb-lru --threads 2,128 \
	--rate 20000,100000,400000,800000,1600000,3200000 --workload zipf --write-share 0 \
	--pool-size "$(megabytes 64)" --data-size "$(megabytes 512)"

table "Zipf reads of a file eight times the pool. Latency counts from when an operation was due. Each figure is its median over the rounds." <<'END'
sort_by(.threads, .rate)[] | {
	threads, offered: (.rate | count), engine, served: (.ops_per_sec | count),
	p50: (median_of(.p50_ns) | time), p99: (median_of(.p99_ns) | time),
	"p99.9": (median_of(.p999_ns) | time), max: (median_of(.max_ns) | time)
}
END
table "Each rival's latency over lfbuf's." <<'END'
sort_by(.threads, .rate) | groups([.threads, .rate]) | one(.engine == "lfbuf") as $lfbuf
| {threads: first.threads, offered: (first.rate | count)} + (map(select(.engine != "lfbuf"))
	| columns("p50, \(.engine)"; over($lfbuf; .p50_ns) | ratio)
	+ columns("p99, \(.engine)"; over($lfbuf; .p99_ns) | ratio))
END
plot "Latency in an open loop" "thousands of operations offered a second" seconds \
	"set logscale y; set yrange [1e-7:*]" <<'END'
("p50", "p99") as $name | .[] | (.rounds | median_round($name + "_ns"))
| point(.engine; .rate / 1000; $name + "_ns") + {panel: "\($name), \(.threads) threads"} | (.y, .low, .high) /= 1e9
END
publish
