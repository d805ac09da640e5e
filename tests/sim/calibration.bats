#!/usr/bin/env bats
# The simulator's error against large machines, which docs/simulator.md states.

load sim

@test "every published figure but one is met within a factor of 1.5" {
	"$LFB_SIM" check --output json >rows.json
	rows 'map(select(.ratio > 1.5 or .ratio < 1 / 1.5) | [.loop, .threads]) == [["read-lock", 2]]'
	rows 'all(.ratio > 1 / 3)'
	rows 'map(select(.fitted | not).machine) | unique == ["epyc", "graviton", "xeon"]'
}

@test "lfb-sim takes the profile that lfb-bench measures" {
	(($(nproc) > 1)) || skip 'it takes two CPUs'
	"$REAL_BENCH" machine >mine.ini
	simulate run --threads 1 --machine mine.ini
	rows '.[0] | .machine == "mine.ini" and .requests > 0'
}

@test "one CPU is too few to measure" {
	run -1 taskset --cpu-list "$(grep -oP '^Cpus_allowed_list:\s*\K\d+' /proc/self/status)" \
		"$REAL_BENCH" machine
	[[ $output == *'takes two CPUs'* ]]
}

@test "spaces and comments may follow a profile's values" {
	sed 's/^nodes=.*/& /; s/_ns=.*/& # So.\r/' "$BATS_TEST_DIRNAME/../../sim/machines/xeon.ini" >noted.ini
	simulate run --machine xeon,noted.ini
	rows '.[0].ops_per_sec == .[1].ops_per_sec'
}
