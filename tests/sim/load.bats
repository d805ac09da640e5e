#!/usr/bin/env bats
# The open loop, the series and the causes of contention, where time is exact.
# shellcheck disable=SC2016

load sim

@test "a rate is kept, and the wait for it adds little to latency" {
	simulate run --threads 1,8 --rate 20000 --duration 50ms
	rows 'all(.requests == 1000 and .backlog == 0 and (.ops_per_sec / 20000 - 1 | fabs) < 0.001)'
	rows 'all(.p99_ns < .service_p99_ns + 100 and .fairness == 1 and .cpu_ns < 1.1 * .elapsed_ns)'
}

@test "under overload the queue shows in latency, and what was never begun is counted" {
	simulate run --threads 1 --pool-size 64KB --disk-latency 1ms --duration 100ms --rate 500,10000
	rows '.[0] | .backlog == 0 and .max_ns < 1.1e6'
	rows '.[1] | .requests + .backlog == 1000 and .backlog > 850 and .service_p99_ns < 1.1e6'
	rows '.[1] | .p50_ns > 40e6 and .p50_ns < 55e6 and .max_ns > 85e6'
}

@test "a series has a row for each interval, which add up to the run" {
	local options=(--pool-size 1MB --write-share 20% --duration 5ms)

	simulate run "${options[@]}" --series 500us
	rows 'length == 10 and (.[:9] | all(.interval_ns / 500e3 - 1 | fabs < 0.05))'
	rows 'all(.requests > 0 and .misses > 0 and (.miss_ratio - 0.75 | fabs) < 0.1)'
	requests=$("$JQ" 'map(.requests) | add' rows.json)
	simulate run "${options[@]}"
	rows "(.[0].requests / $requests - 1 | fabs) < 0.05"
}

# The marks are judged every 7 ms here, and may well stand at several judgements running.
@test "a series shows the marks adapt to a disk that has become slow" {
	local options=(--pool-size 1MB --write-share 50% --disk-latency 200us --duration 100ms --series 5ms)

	simulate run "${options[@]}" --marks adaptive,8:16
	rows 'map(select(.marks == "adaptive").high_mark) | unique | length > 1'
	rows 'map(select(.marks == "8:16").high_mark) | unique | length == 1'
}

@test "writers of one page contend on its latch" {
	# One run's share varies with the seed.
	for seed in 1 2 3 4; do
		simulate run --workload hot --write-share 100% --threads 16 --duration 2ms --seed $seed
		cat rows.json
	done >seeds.json
	"$JQ" --slurp add seeds.json >rows.json
	rows 'all(.top_cause == "latch") and (map(.latch_wait_ns) | add) > 0.9 * (map(.contention_ns) | add)'
	simulate run --workload hot --write-share 100% --duration 1ms --output table
	grep -E '^ +8 +[01]\.[0-9]+  latch [0-9.]+ms \(' rows.json
}

# It outlasts a time slice, since the reclaimer may have to wait that long for a core.
@test "cheap misses that pop few frames at a time contend on the freelist" {
	simulate run --threads 16 --workload scan --ring off --no-copy --partitions 1 \
		--pool-size 1MB --data-size 32MB --marks 32:64 --duration 5ms
	rows '.[0] | .top_cause == "freelist" and .freelist_retries > 100'
}

@test "more readers than frames contend for frames" {
	simulate run --threads 64 --pool-size 8KB --disk-latency 1ms --duration 10ms
	rows '.[0] | .top_cause == "frame" and .frame_waits > 0 and .frame_wait_ns > 0.9 * .contention_ns'
}

@test "one thread that only hits contends on nothing" {
	simulate run --threads 1
	rows '.[0] | .top_cause == null and .contention_ns == 0'
}

@test "the list of lines has no rounds and no series" {
	run -2 simulate lines --series 10us
	[[ $output == *'no --series'* ]]
}

@test "a file's name on a plot's x axis stays text" {
	command -v gnuplot || skip "gnuplot is not installed"
	local name='%s%n`touch ran`@x.ini'

	cp "$BATS_TEST_DIRNAME/../../sim/machines/xeon.ini" "$name"
	simulate run --threads 1 --machine "xeon,$name" --plot plot.svg
	grep -F "$name" plot.svg
	[ ! -e ran ]
}
