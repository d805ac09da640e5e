#!/usr/bin/env bats
# What the stress programs say of designs that are wrong, that take locks, or that they cannot check.

bats_require_minimum_version 1.5.0

setup() {
	ulimit -c 0
}

is_caught() { # DESIGN COMPLAINT
	"$BATS_TEST_DIRNAME/../planted/judge" "$2" "$WRONG_INTERLEAVE" --reclaim "$1" --schedules 2000
}

@test 'a frame that was never claimed is caught' {
	is_caught unclaimed 'take\(\) gave frame [0-9]+, which it has not claimed'
}

@test 'a claim by a word that was not judged is caught' {
	is_caught fresh-word 'Assertion .*state_(idle|resident)\(seen\)'
}

@test 'a frame that is kept for later is caught' {
	is_caught hoarding 'frame [0-9]+ is lost between two phases'
}

@test 'a design with a lock is not lock-free, however briefly it holds it' {
	for design in locked-sweep bgwriter bgreclaimer; do
		run ! "$STRESS_FREEZE" --reclaim "$design" --policy clock --signals 10
		[[ $output == *'is frozen with a mutex'*'not lock-free'* ]]
	done
}

@test 'a design with none is' {
	for design in atomic-sweep sampled; do
		run -0 "$STRESS_FREEZE" --reclaim "$design" --policy clock --signals 10
		[[ $output == *'worker    frozen   10 times by a signal: the others went on'* ]]
	done
}

@test 'what cannot be checked is refused, with the reason' {
	run -2 "$CRASH_CACHE" --reclaim sampled
	[[ $output == *'--reclaim sampled does not suit this program: its cases'* ]]
	run -2 "$STRESS_MIXED" --reclaim atomic-sweep --partitions 4
	[[ $output == *'always has one'* ]]
	run -2 "$STRESS_MIXED" --reclaim nonesuch
	[[ $output == *nonesuch*atomic-sweep* ]]
}
