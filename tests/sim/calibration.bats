#!/usr/bin/env bats
# The simulator's error against large machines, which docs/simulator.md states.

load sim

@test "every published figure but one is met within a factor of 1.5" {
	"$LFB_SIM" check --output json >rows.json
	rows 'map(select(.ratio > 1.5 or .ratio < 1 / 1.5) | [.loop, .threads]) == [["read-lock", 2]]'
	rows 'all(.ratio > 1 / 3)'
	rows 'map(select(.fitted | not).machine) | unique == ["epyc", "graviton", "xeon"]'
}
