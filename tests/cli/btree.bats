#!/usr/bin/env bats
# The B+tree's workloads. Each run checks its gets, and audits the files after its puts.

load run

measure_tree() {
	measure_scratch --workload btree --page-size 1KB --data-size 1MB --pool-size 256KB \
		--log-size 64KB --requests 1000 "$@"
}

@test "gets and puts run beside plain workloads, and leave no file behind" {
	measure_tree --workload uniform,btree,btree-zipf --write-share 0,50%
	rows 'map([.workload, .updates > 0, .writes > 0]) == (["uniform", "btree", "btree-zipf"]
		| map([., false, false], [., true, true]))'
	rows 'map(.log_bytes) == [null, null, 65536, 65536, 65536, 65536]'
	rows '.[2].miss_ratio > 0.6 and .[4].miss_ratio < 0.5'
	[ -z "$(ls scratch)" ]
}

@test "a tree that fits is loaded whole before it is measured" {
	measure_tree --pool-size 2MB --write-share 0 --dependent=off,on
	rows 'map(.misses) == [0, 0]'
}

@test "the tree's lists multiply only its runs, and it has no settings of plain pages" {
	measure_tree --workload uniform,btree --access pin,view --no-double-write=off,on
	rows 'map([.access, .no_double_write])
		== [["pin", null], ["view", null], [null, false], [null, true]]'
}

@test "full checkpoints are fewer, and write more" {
	measure_tree --pool-size 2MB --write-share 1 --threads 1 --requests 20000 --no-sync \
		--full-checkpoints=off,on
	rows '.[0].checkpoints > .[1].checkpoints and .[1].checkpoints > 0 and .[0].writes < .[1].writes'
}

@test "commits spare the pool its flushes of the log" {
	measure_tree --write-share 1 --threads 1 --no-background-threads --no-sync --commit-every 0,1
	rows '.[0].log_flushes > 0 and .[1].log_flushes == 0'
}

@test "a direct tree is read from the disk" {
	dd if=/dev/zero of=probe bs=8k count=1 oflag=direct || skip "no direct I/O here"
	measure_tree --page-size 4KB --log-size 128KB --pool-size 256KB --direct --requests 300
	rows '.[0] | .direct and .misses > 0 and .updates > 0'
}

@test "what the tree cannot do is refused" {
	refuses 2 'only on lfbuf' --workload btree --engine pread
	refuses 2 'only on lfbuf' --workload btree --reclaim bgwriter
	refuses 2 'less than 32 pages' --workload btree --log-size 255KB
	seq 10000 >file
	refuses 2 'takes no --file' --workload btree --file file
}

@test "an interrupted run removes the tree's files" {
	start_and_await_worker 0 --workload btree --data-size 2MB --threads 1 --duration 100s
	# shellcheck disable=SC2154 # start_and_await_worker sets it.
	kill -TERM "$pid"
	ends_with 143
	[ -z "$(ls scratch)" ]
}
