#!/usr/bin/env bats
# "lfb-bench run" measures what it says. Only counts are asserted, never speeds.
# shellcheck disable=SC2016 # jq's variables, and a test of backticks.

load run

@test "lists multiply, and each row has the promised fields" {
	measure_scratch --workload uniform,zipf --threads 1,128 --seed 7
	rows 'map([.workload, .threads]) == [["uniform", 1], ["uniform", 128], ["zipf", 1], ["zipf", 128]]'
	rows 'all(.engine == "lfbuf" and .reclaim == "partitioned" and (.policy | length) > 0)'
	rows 'all(.seed == 7 and .pool_pages == 128 and .requests == 4000 and .updates > 0)'
	rows 'all(.ops_per_sec > 0 and 0 < .p50_ns and .p50_ns <= .p99_ns and .p99_ns <= .p999_ns)'
	rows 'all(.misses > 0 and (.miss_ratio - .misses / .requests | fabs) < 1e-9)'
	rows 'all(.buffers_alloc > 0 and .cas_retries >= 0 and .buffers_touched_freelist >= 0)'
	rows 'all(.buffers_backend_clocksweep >= 0 and .oversubscribed == (.threads > .cores))'
}

@test "CSV has the columns of JSON, and the table fits a terminal" {
	measure_scratch
	columns=$("${JQ:-jq}" --raw-output '.[0] | keys_unsorted | join(",")' rows.json)
	measure_scratch --output csv
	[ "$(head -1 rows.json)" = "$columns" ]
	measure_scratch --output table --threads 1,$(($(nproc) + 1))
	grep 'Threads outnumber cores' rows.json
	(($(wc --max-line-length <rows.json) <= 80))
}

@test "a timed run lasts its duration, and its rate is its count over its time" {
	"$LFB_BENCH" run --threads 128 --data-size 1MB --duration 50ms --output json >rows.json
	rows '.[0] | .elapsed_ns >= 50e6 and (.requests * 1e9 / .elapsed_ns / .ops_per_sec - 1 | fabs) < 1e-6'
}

@test "each workload misses as its shape predicts" {
	measure_scratch --workload uniform,zipf,hot,select-only,tpcb --threads 1 --requests 4400 \
		--write-share 0 --policy clock --no-background-threads
	rows '.[0] | (.miss_ratio - 0.75 | fabs) < 0.03'
	rows '.[1] | 0.2 < .miss_ratio and .miss_ratio < 0.4'
	rows '.[2] | .misses == 0'
	rows '.[3] | .updates == 0 and 0.2 < .miss_ratio and .miss_ratio < 0.45'
	rows '.[4] | .updates == 1600'
	rows 'all(.freelist_allocs <= .buffers_alloc and .reclaim == "partitioned")'
}

@test "a descent hits its root and inner pages, and misses on leaves" {
	measure_scratch --workload descent --threads 1 --pool-size 2MB --data-size 32MB --policy lru2 \
		--requests 30000 --no-background-threads
	rows '.[0] | .updates == 0 and 0.3 < .miss_ratio and .miss_ratio < 0.35'
	measure_scratch --workload descent --data-size $((66 * 8))KB
	refuses 2 'too few pages' --workload descent --data-size $((65 * 8))KB
}

@test "skew multiplies only zipf, and a steeper one misses less" {
	measure_scratch --workload uniform,zipf --skew 0,0.5,1,1.5,10 --threads 1 --policy clock \
		--no-background-threads
	rows 'map(.skew) == [null, 0, 0.5, 1, 1.5, 10] and (.[1].miss_ratio - 0.75 | fabs) < 0.03'
	rows '.[1:] | map(.misses) | . == (unique | reverse) and last == 0'
	for skew in -1 10.1 nan 1e0 50% ''; do
		refuses 2 --skew --skew "$skew"
	done
}

@test "a seed repeats a run" {
	measure_scratch --threads 1,1 --no-background-threads --write-share 50%
	rows '.[0].misses == .[1].misses and .[0].updates == .[1].updates'
	rows '.[0] | (.updates / .requests - 0.5 | fabs) < 0.05'
}

@test "data that fits is never evicted, whether pinned, viewed or dependent" {
	measure_scratch --pool-size 4MB --access pin,view --dependent=off,on
	rows 'length == 4 and all(.misses == 0 and .evictions == 0)'
}

@test "more threads than frames take turns" {
	measure_scratch --pool-size 128KB --threads 64 --access pin,view --requests 1000
	rows 'all(.requests == 1000)'
}

@test "a ring keeps the hot set through a scan" {
	measure_scratch --workload scan-mix --pool-size 8MB --data-size 16MB --page-size 2KB \
		--threads 1 --requests 30000 --ring on,off --policy clock --no-background-threads
	rows '.[0].hot_hit_ratio > 0.98 and .[1].hot_hit_ratio < 0.9'
}

@test "a cold scan reads each page once, with or without a stream" {
	measure_scratch --workload scan --cold --requests 512 --depth 0,8 --kernel-readahead on,off
	rows 'length == 4 and all(.buffers_alloc >= 512 and .miss_ratio == 1)'
}

@test "appends stop at the data size" {
	measure_scratch --workload append --threads 4 --ring on,off
	rows 'all(.requests == 512 and .updates == 512 and .writes > 0)'
}

@test "a slow disk delays misses, while checkpoints run" {
	measure_scratch --disk-latency 2ms --requests 100 --checkpoint-interval 1ms --prefer-clean \
		--partitions 2 --marks 2:4 --max-writers 3
	rows '.[0] | .p99_ns > 1.9e6 and .checkpoints > 0 and .marks == "2:4" and .partitions == 2'
	rows '.[0].max_writers == 3'
}

@test "every engine in the build serves a user's file and leaves it alone" {
	seq 300000 | head -c 1600k >"my file"
	before=$(cksum <"my file")
	for engine in lfbuf pread mmap floor rocksdb-hcc rocksdb-lru bdb; do
		measure --file "my file" --engine "$engine" --dependent=off,on 2>errors ||
			{ grep 'this build lacks' errors && continue; }
		rows "all(.engine == \"$engine\" and .requests == 4000 and .data_pages == 200)"
	done
	[ "$(cksum <"my file")" = "$before" ]
}

@test "a file may end inside a page, or be a sparse terabyte" {
	seq 3000 >short
	measure --file short --engine lfbuf,pread,mmap,floor
	rows 'all(.data_pages == 2 and .updates == 0)'
	truncate --size 1T sparse || skip "this file system has no files of 1 TiB"
	measure --file sparse --requests 500
	rows '.[0] | .data_pages == 134217728 and .miss_ratio > 0.99'
}

@test "rivals run once, and are compared by medians" {
	measure_scratch --engine lfbuf,pread,floor --access pin,view --repeat 3
	rows 'map(.engine) == ["lfbuf", "lfbuf", "pread", "floor"] and .[2].cas_retries == null'
	rows 'all(.repeats == 3 and .ops_per_sec_min <= .ops_per_sec and .ops_per_sec <= .ops_per_sec_max)'
	rows 'all(.round == null and ([.vs_best_rival_ci_low, .vs_best_rival, .vs_best_rival_ci_high] | . == sort))'
	rows '.[2] | [.vs_best_rival_ci_low, .vs_best_rival_ci_high] == [1, 1]'
}

@test "each round has a row of its own, paired with the rival's of that round" {
	measure_scratch --engine lfbuf,pread --repeat 3 --each-round
	rows 'map([.engine, .round]) == [("lfbuf", "pread") as $engine | [$engine, 1], [$engine, 2], [$engine, 3]]'
	rows 'all(.repeats == 3 and (.requests * 1e9 / .elapsed_ns / .ops_per_sec - 1 | fabs) < 1e-6)'
	rows 'group_by(.round) | all((.[0].vs_best_rival * .[1].ops_per_sec / .[0].ops_per_sec - 1 | fabs) < 1e-6)'
}

@test "efficiency is against the same run on one thread" {
	measure_scratch --workload uniform,zipf --skew 0.5,1 --threads 3,1 --engine lfbuf,pread --access pin,view
	# shellcheck disable=SC2016 # jq's variable
	rows 'group_by([.workload, .skew, .engine, .access]) | length == 9 and all(. as [$three, $one]
		| $one.efficiency == 1
		and ($three.efficiency * 3 * $one.ops_per_sec / $three.ops_per_sec - 1 | fabs) < 1e-6)'
	measure_scratch --threads 2,3
	rows 'all(has("efficiency") and .efficiency == null)'
}

@test "the median's interval states the confidence that its rounds allow" {
	measure_scratch
	rows '.[0] | [.ops_per_sec_ci_low, .ops_per_sec_ci_high, .ci_confidence] == [null, null, null]'
	measure_scratch --repeat 3
	rows '.[0] | [.ops_per_sec_ci_low, .ops_per_sec_ci_high, .ci_confidence]
		== [.ops_per_sec_min, .ops_per_sec_max, 0.75]'
	measure_scratch --repeat 9 --requests 500
	rows '.[0] | .ci_confidence == 0.9609375 and ([.ops_per_sec_min, .ops_per_sec_ci_low, .ops_per_sec,
		.ops_per_sec_ci_high, .ops_per_sec_max] | . == sort)'
}

@test "file names stay text in JSON, CSV and the plot" {
	command -v gnuplot || skip "gnuplot is not installed"
	# shellcheck disable=SC2016 # The backticks are the test.
	name='`touch ran`, "a" '$'\'b\'\n@c\\'
	seq 3000 >"$name"
	measure --file "$name" --threads 1,2 --engine lfbuf,pread --plot '|touch ran'
	[ "$("${JQ:-jq}" --raw-output '.[0].file' rows.json)" = "$name" ]
	grep '>pread<' '|touch ran'
	[ ! -e ran ]
	measure --file "$name" --output csv
	grep -F ', ""a"" ' rows.json
}
