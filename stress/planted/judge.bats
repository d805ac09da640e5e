#!/usr/bin/env bats
# What counts as catching a planted bug.

# Judges a program that runs SCRIPT.
judge() { # SCRIPT [FLAG]...
	run "$BATS_TEST_DIRNAME/judge" 'page is stale' bash -c "$1" program "${@:2}"
}

@test 'the named complaint is a catch' {
	judge 'echo "a.c:1: the page is stale"; kill -ABRT $$'
	((status == 0))
}

@test 'another complaint is not, even if the named one follows' {
	judge 'echo "a.c:1: hang"; echo "a.c:2: the page is stale"; kill -ABRT $$'
	[[ $status == 1 && $output == *'got hang' ]]
}

@test 'a death without a complaint is not' {
	for signal in ABRT SEGV KILL; do
		judge "kill -$signal \$\$"
		((status == 1))
	done
}

@test 'a complaint without an abort is not' {
	judge 'echo "a.c:1: the page is stale"'
	((status == 1))
}

@test 'a search passes over other failures, but not beyond its last schedule' {
	# shellcheck disable=SC2016
	local script='(($4 < 3)) && echo "a.c:1: hang" || echo "a.c:2: the page is stale"
		echo "repeat the part that failed: program --seed $4"; kill -ABRT $$'
	judge "$script" --schedules 3
	[[ $status == 0 && $output == 'seed 3: '* ]]
	judge "$script" --schedules 2
	((status == 1))
}

@test 'so does a program with no schedules, until a run passes' {
	# shellcheck disable=SC2016
	local script='(($2 == PASSING)) && exit
		(($2 < 3)) && echo "a.c:1: hang" || echo "a.c:2: the page is stale"; kill -ABRT $$'
	PASSING=4 judge "$script"
	((status == 0))
	PASSING=2 judge "$script"
	[[ $status == 1 && $output == *'got hang' ]]
}

@test 'a search that fails outside any schedule is not run again' {
	judge "echo >>'$BATS_TEST_TMPDIR/runs'; kill -ABRT \$\$" --schedules 9
	[[ $status == 1 && $(wc -l <"$BATS_TEST_TMPDIR/runs") == 1 ]]
}
