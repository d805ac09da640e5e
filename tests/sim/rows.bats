#!/usr/bin/env bats
# The rows of "lfb-sim run". Virtual time is exact, so these may assert on it.
# shellcheck disable=SC2016

load sim

@test "a run gives one row, and the identical row again" {
	local options=(--workload zipf --threads 128 --pool-size 1MB --write-share 20% --duration 50us)

	simulate run "${options[@]}"
	rows 'length == 1 and (.[0] | .simulated and .threads == 128 and .cores == 128
		and .oversubscribed == false and .updates > 0 and .evictions > 0)'
	mv rows.json first.json
	simulate run "${options[@]}"
	cmp first.json rows.json
	simulate run "${options[@]}" --seed 2
	[[ $("$JQ" '.[0].ops_per_sec' first.json) != "$("$JQ" '.[0].ops_per_sec' rows.json)" ]]
}

@test "the B+tree's updates repeat too, and wait for its log's lock" {
	local options=(--workload btree --data-size 256KB --log-size 16KB --write-share 1)

	simulate run "${options[@]}"
	rows '.[0] | .updates > 0 and .efficiency < 0.5'
	mv rows.json first.json
	simulate run "${options[@]}"
	cmp first.json rows.json
}

@test "a row does not depend on the runs before it" {
	simulate run --pool-size 1MB
	mv rows.json alone.json
	simulate run --pool-size 1MB --threads 3,8
	[[ $("$JQ" '.[0]' alone.json) == "$("$JQ" '.[1]' rows.json)" ]]
}

@test "efficiency is the rate over the threads times the rate of one" {
	simulate run --workload uniform,hot --threads 1,8
	rows 'group_by(.workload) | length == 2 and all(.[0] as $one | .[1] as $eight
		| $one.threads == 1 and $one.efficiency == 1
		and ($eight.efficiency * 8 * $one.ops_per_sec / $eight.ops_per_sec - 1 | fabs) < 1e-6)'
}

@test "efficiency is the same if the run on one thread was not asked for" {
	simulate run --threads 1,8
	mv rows.json both.json
	simulate run
	rows "length == 1 and .[0].efficiency == $("$JQ" '.[1].efficiency' both.json)"
}

@test "threads that share nothing scale, and writers of one page cannot" {
	simulate run --workload hot --access view
	rows '.[0].efficiency | . > 0.9 and . < 1.05'
	simulate run --workload hot --write-share 100%
	rows '.[0].efficiency < 0.2'
}

@test "a disk's latency passes in virtual time" {
	simulate run --pool-size 64KB --threads 1 --disk-latency 1ms --duration 100ms
	rows '.[0] | .misses >= 90 and .elapsed_ns >= .misses * 1e6 and .elapsed_ns < .misses * 1.1e6'
}

@test "a profile's costs decide the rate" {
	local xeon=$BATS_TEST_DIRNAME/../../sim/machines/xeon.ini

	awk -F= '/^[a-z_]*_ns=/ { $0 = $1 "=" 2 * $2 } 1' "$xeon" >half-speed.ini
	simulate run --threads 1 --requests 20000 --duration 1s --machine "xeon,$xeon,half-speed.ini"
	rows 'map(.ops_per_sec) | .[0] == .[1] and (.[0] / .[2] | . > 1.9 and . < 2.1)'
}

@test "a table says that it is simulated" {
	simulate run --output table
	grep -q simulated rows.json
}

@test "the ratio to a rival is the median of the rounds' ratios, within its interval" {
	local options=(--threads 2 --pool-size 1MB --reclaim 'partitioned,locked-sweep' --repeat 3)

	simulate run "${options[@]}" --each-round
	ratios=$("$JQ" -c '.[:3] | map(.vs_best_rival) | sort' rows.json)
	simulate run "${options[@]}"
	rows ".[0] | [.vs_best_rival_ci_low, .vs_best_rival, .vs_best_rival_ci_high] == $ratios"
}
