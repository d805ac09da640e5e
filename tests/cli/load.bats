#!/usr/bin/env bats
# The open loop, the series and fairness on real threads. A busy machine can only add delay, so
# times have lower bounds alone; tests/sim/load.bats has the exact ones.
# shellcheck disable=SC2016,SC2154 # jq's variables; run.bash sets $pid.

load run

@test "every engine is offered the rate's operations, and none goes uncounted" {
	for engine in lfbuf pread mmap floor rocksdb-hcc rocksdb-lru bdb; do
		measure_scratch --engine "$engine" --threads 1,7 --rate 2000,20000 --duration 50ms 2>errors ||
			{ grep 'this build lacks' errors && continue; }
		rows 'map([.rate, .requests + .backlog]) == [[2000, 100], [20000, 1000], [2000, 100], [20000, 1000]]'
		rows 'all(.elapsed_ns >= 50e6 and .efficiency == null)'
		rows 'all([.service_p50_ns, .p50_ns, .p99_ns, .p999_ns, .max_ns] | .[1:] == (.[1:] | sort) and .[0] > 0)'
	done
}

@test "a rate paces appends, scans and the B+tree, up to a count of requests" {
	for work in '--workload append' '--workload scan' '--workload btree --no-sync'; do
		read -ra words <<<"$work"
		measure_scratch "${words[@]}" --threads 3 --rate 10000 --requests 200
		rows '.[0] | .requests == 200 and .backlog == 0 and .elapsed_ns >= 20e6'
	done
}

@test "a closed loop has no rate" {
	measure_scratch
	rows '.[0] | [.rate, .backlog, .service_p50_ns] == [null, null, null] and .max_ns >= .p999_ns'
}

@test "a stop is charged to every operation that fell due in it" {
	# Without a warm-up, a worker sleeps often only once the measured phase has begun.
	start_and_await_worker 0 --data-size 1MB --cold --threads 1 --rate 200 --duration 4s
	worker=$(grep -lx worker-0 /proc/"$pid"/task/*/comm)
	until (($(awk '/^voluntary/ { print $2 }' "${worker%comm}status") > 20)); do
		kill -0 "$pid"
		sleep 0.01
	done
	kill -STOP "$pid"
	while grep -h ^State /proc/"$pid"/task/*/status | grep -qv stopped; do
		sleep 0.01
	done
	sleep 0.4
	kill -CONT "$pid"
	ends_with 0
	rows '.[0] | .requests + .backlog == 800 and .p99_ns > 200e6 and .max_ns > 350e6'
}

@test "a signal ends the wait for a distant operation" {
	start_and_await_worker 63 --data-size 1MB --cold --threads 64 --rate 1 --duration 1000s
	kill -TERM "$pid"
	ends_with 143
}

@test "a series adds up to its run, for every engine that counts misses" {
	measure_scratch --engine lfbuf,pread --series 1ms --disk-latency 100us --requests 400 --threads 1
	rows 'group_by(.engine) | length == 2 and all((map(.requests) | add) == 400
		and (map(.interval_ns) | add) == last.time_ns and all(.interval_ns > 0))'
	rows 'map(select(.engine == "pread")) | (map(.misses) | add) == 400 and all(.low_mark == null)'
	rows 'map(select(.engine == "lfbuf")) | all(.low_mark <= .high_mark and .freelist_depth >= 0)'
}

@test "fairness is Jain's index of the threads' shares" {
	measure_scratch --threads 1,2
	rows '.[0] | [.fairness, .least_share, .most_share] == [1, 1, 1]'
	rows '.[1] | (.least_share + .most_share - 1 | fabs) < 1e-9
		and (.fairness * 2 * (.least_share * .least_share + .most_share * .most_share) - 1 | fabs) < 1e-9'
	measure_scratch --threads 4 --requests 1
	rows '.[0] | [.fairness, .least_share, .most_share] == [0.25, 0, 1]'
}

@test "the causes add up to the sums, and a rival has none" {
	measure_scratch --engine lfbuf,pread --threads 16
	rows '.[0] | .cas_retries == .pin_retries + .table_retries + .freelist_retries + .sweep_retries
		and .waits == .latch_waits + .io_waits + .frame_waits
		and .contention_ns == ([to_entries[] | select(.key | test("_(wait|retry)_ns$")).value] | add)'
	rows '.[1] | [.latch_waits, .contention_ns, .top_cause] == [null, null, null]'
}

@test "--no-copy misses as the file does, and its updates reach the file" {
	measure_scratch --no-copy=off,on,off --threads 1 --no-background-threads --write-share 50%
	rows '(map(.misses) | unique | length) == 1 and all(.writes > 0) and .[1].no_io_uring'
}

@test "the default work yields to any choice of workload, engine, pool or data" {
	work_of() {
		"$LFB_BENCH" run --threads 1 --requests 100 --output json "$@" >rows.json
		"${JQ:-jq}" -c '.[0] | [.workload, .skew, .write_share, .data_pages]' rows.json
	}
	[ "$(work_of)" = '["zipf",0.5,0.01,8256]' ]
	[ "$(work_of --skew 2 --write-share 50% --prefer-clean)" = '["zipf",2,0.5,8256]' ]
	[ "$(work_of --data-size 1MB)" = '["uniform",null,0.2,128]' ]
	[ "$(work_of --data-size 1MB --workload zipf)" = '["zipf",0.99,0.2,128]' ]
}

@test "bad rates, series and uses of --no-copy are refused" {
	for rate in 0 -1 fast 1,,2 999999999999999; do
		refuses 2 --rate --rate "$rate"
	done
	refuses 2 'before --rate makes them due' --rate 100 --depth 4
	refuses 2 --series --series 0
	refuses 2 'more than 100000 intervals' --series 1us
	refuses 2 'only lfbuf has --no-copy' --no-copy --engine pread
	refuses 2 'no --direct' --no-copy --direct
	refuses 2 'scratch file of fixed length' --no-copy --workload append
	run -2 "$LFB_BENCH" compare "$LFB_BENCH" "$LFB_BENCH" --rate 100
	[[ $output == *'--rate would fix'* ]]
}

@test "more readers than frames contend for frames" {
	measure_scratch --threads 64 --pool-size 128KB --write-share 0 --disk-latency 20ms --requests 256
	rows '.[0] | .top_cause == "frame" and .frame_waits > 0'
}
