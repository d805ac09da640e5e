#!/usr/bin/env bats
# The commands that a failed run prints. $LATE_MIXED is stress-mixed with late_bug.c in it.

setup() {
	ulimit -c 0
}

# The run that has just failed printed two commands, and each meets the bug again.
both_commands_repeat_it() {
	local commands command
	[[ $output == *'the late bug struck'* ]]
	mapfile -t commands < <(sed -n 's/^repeat the [a-z ]*: //p' <<<"$output")
	((${#commands[@]} == 2))
	for command in "${commands[@]}"; do
		run env -u LFB_TEST_SEED bash -c "$command"
		((status != 0))
		[[ $output == *'the late bug struck'* ]]
	done
}

@test 'a failure late in --duration is repeated' {
	run "$LATE_MIXED" --duration 1h
	both_commands_repeat_it
}

@test 'a failure late in --ops is repeated, from a path that needs quotes' {
	ln -s "$LATE_MIXED" "$BATS_TEST_TMPDIR/it's late"
	run "$BATS_TEST_TMPDIR/it's late" --ops 1000000000000 --
	both_commands_repeat_it
}

@test 'a crash prints the command too, with a seed from the environment' {
	run env LFB_TEST_SEED=77 LATE_BUG_CRASHES=yes "$LATE_MIXED" --duration 1h
	((status != 0))
	[[ $output == *'repeat the run: '*' --duration 1h --seed 77'$'\n'* ]]
}
