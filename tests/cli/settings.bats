#!/usr/bin/env bats
# A row has the settings that ran, and a rival has as much room as lfbuf.

load run

needs_engine() {
	run measure_scratch --engine "$1" --requests 1
	[[ $output != *'this build lacks'* ]] || skip "this build lacks $1"
}

@test "a design reports only the settings that it has" {
	measure_scratch --reclaim partitioned,bgreclaimer,atomic-sweep,locked-sweep,bgwriter \
		--partitions 4 --marks 8:16 --max-writers 3
	rows 'map([.partitions, .marks, .high_mark, .max_writers]) == [[4, "8:16", 64, 3],
		[1, "8:16", 16, null], [1, null, null, null], [1, null, null, null], [1, null, null, null]]'
}

@test "defaults are reported as what they came to" {
	measure_scratch --reclaim partitioned,bgreclaimer
	rows 'map([.marks, .max_writers]) == [["adaptive", 16], ["1:5", null]] and all(.partitions > 0)'
}

@test "a setting that another one cancels is not reported" {
	measure_scratch --reclaim partitioned,bgreclaimer --no-background-threads --marks 8:16
	rows 'all(.marks == null and .max_writers == null)'
	measure_scratch --disk-latency 0,1us --requests 100
	rows 'map(.no_io_uring) == [false, true]'
	measure_scratch --workload append --dependent
	rows '.[0].dependent == null'
}

@test "direct reads have no read-ahead to report" {
	dd if=/dev/zero of=probe bs=8k count=1 oflag=direct || skip "no direct I/O here"
	measure_scratch --direct --kernel-readahead on,off --requests 100
	rows 'map(.kernel_readahead) == [null]'
}

@test "a list multiplies only the runs that it changes, and each keeps its rival" {
	measure_scratch --reclaim partitioned,atomic-sweep --partitions 2,4 --ring on,off
	rows 'map([.reclaim, .partitions]) == [["partitioned", 2], ["atomic-sweep", 1], ["partitioned", 4]]'
	# shellcheck disable=SC2016 # jq's variable
	rows '.[1].ops_per_sec as $rival | all((.vs_best_rival * $rival / .ops_per_sec - 1 | fabs) < 1e-6)'
}

@test "an engine without a pool reports none" {
	measure_scratch --engine lfbuf,pread,mmap,floor
	rows 'map(.pool_pages) == [128, null, null, 128]'
}

@test "a table's caption has only what holds for every row" {
	measure_scratch --reclaim partitioned,atomic-sweep --marks 8:16 --output table
	[ "$(grep 8:16 rows.json | cut -d ' ' -f 1)" = partitioned ]
}

@test "belady runs once, and has none of the pool's settings" {
	seq 100 | "$LFB_BENCH" replay - --policy belady,clock --pool-pages 64 --threads 2,3 \
		--partitions 4 --reclaimers --prefer-clean --output json >rows.json
	rows 'map([.threads, .partitions, .reclaimers, .prefer_clean])
		== [[1, null, null, null], [2, 4, true, true], [3, 4, true, true]]'
}

@test "RocksDB misses half of data twice its size, whatever the page" {
	needs_engine rocksdb-lru
	for page in 512 8192 262144 1048576; do
		for pages in 16 23 96; do
			truncate --size $((2 * pages * page)) file
			measure --file file --engine rocksdb-lru,rocksdb-hcc --threads 1 --requests 1500 \
				--page-size "$page" --pool-size $((pages * page))
			rows 'all(.miss_ratio - 0.5 | fabs < 0.05)'
		done
	done
}

# ThreadSanitizer reports cycles among libdb's own latches, even with one thread.
needs_bdb() {
	echo 'deadlock:libdb-' >suppressions
	export TSAN_OPTIONS="${TSAN_OPTIONS-} suppressions=$PWD/suppressions"
	needs_engine bdb
}

@test "Berkeley DB serves a partial last page" {
	needs_bdb
	for bytes in 100 8193 2000001; do
		seq 400000 | head -c "$bytes" >file
		measure --file file --engine bdb --workload scan
		rows ".[0] | .requests == 4000 and .data_pages == $((bytes / 8192 + 1))"
		seq 400000 | head -c "$bytes" | cmp - file
	done
}

@test "Berkeley DB reports the pages that it holds, and never holds too few" {
	needs_bdb
	measure_scratch --engine bdb --threads 1
	rows '.[0] | .pool_pages >= 128 and (1 - .pool_pages / .data_pages - .miss_ratio | fabs) < 0.03'
	# It pads only small caches, and its metadata weighs most on the smallest pages.
	for sizes in 512:4M 8KB:500M 1MB:500M; do
		truncate --size "${sizes#*:}" file
		measure --file file --engine bdb --threads 1 --page-size "${sizes%:*}" --pool-size "${sizes#*:}"
		rows '.[0].misses == 0'
	done
}

@test "a run asks the rivals' allocator for huge pages, and a measure of memory does not" {
	[[ -e /sys/kernel/mm/transparent_hugepage/enabled ]] || skip "this kernel has no huge pages"
	MALLOC_CONF=stats_print:true measure_scratch 2>allocator
	grep -q 'opt\.thp' allocator || skip "this build lacks jemalloc"
	grep 'opt.thp: "always"' allocator
	MALLOC_CONF=stats_print:true "$LFB_BENCH" footprint --pool-size 1MB --data-size 8MB 2>allocator
	grep 'opt.thp: "default"' allocator
}
