#!/usr/bin/env bats
bats_require_minimum_version 1.5.0

setup() {
	papers=$BATS_TEST_DIRNAME/../../papers
	cd "$BATS_TEST_TMPDIR" || return
}

holds() { # JQ_PROGRAM
	"$JQ" --null-input --exit-status -L "$papers/lib" "include \"rounds\"; include \"tables\"; $1"
}

commit() {
	git add --all
	git -c user.name=test -c user.email=test@example.invalid -c commit.gpgsign=false commit -qm change
}

# A repository with two experiments, of which one is simulated, and current results.
make_project() {
	mkdir -p papers/experiments src sim build/bench
	cp -R "$papers"/{lib,stale} papers
	printf '#!/bin/sh\necho "[{}]"\n' >build/bench/lfb-bench
	mkdir build/bench/simulated
	cp build/bench/lfb-bench build/bench/simulated/lfb-sim
	chmod +x build/bench/{lfb-bench,simulated/lfb-sim}
	echo 'source papers/lib/experiment.sh; record "" run; publish' >papers/experiments/real.sh
	echo 'source papers/lib/experiment.sh; simulate "" 1ms; publish' >papers/experiments/virtual.sh
	touch src/pool.c sim/caches.c README.md
	git init -q
	commit
	regenerate real
	regenerate virtual
}

regenerate() {
	TMPDIR=$BATS_TEST_TMPDIR bash "papers/experiments/$1.sh" build papers/results
}

@test "an interval leaves out as many rounds as the sign test's tables say" {
	holds '[1, 6, 8, 9, 12, 20, 30, 100] | map(outliers(.)) == [0, 0, 0, 1, 2, 5, 9, 39]'
}

@test "a ratio pairs its rounds, so a drift that both share does not widen it" {
	# shellcheck disable=SC2016
	holds '[range(1; 10) | {round: ., ops_per_sec: (100 * . * (20 + .))}, {round: ., ops_per_sec: (100 * .)}]
		| median_rounds as [$fast, $slow] | $fast | over($slow)
		| . == {ratio: 25, ratio_ci_low: 22, ratio_ci_high: 28} and ratio == "25.0x (22.0 to 28.0)"'
}

@test "a round in which the other did nothing counts as the greatest ratio" {
	# shellcheck disable=SC2016
	holds '[range(7) | {round: ., ops_per_sec: 60}, {round: ., ops_per_sec: .}]
		| median_rounds as [$steady, $stalled] | $steady | over($stalled)
		| ratio == "20.0x (10.0 to ∞)"'
}

@test "a target inside the interval is unproven" {
	holds '{ratio: 2, ratio_ci_low: 1.5, ratio_ci_high: 3}
		| [reaches(1.4, 1.8, 2.5, 3.1)] == ["yes", "yes, unproven", "**no**, unproven", "**no**"]
		and [stays_under(1.4, 1.8, 2.5, 3.1)] == ["**no**", "**no**, unproven", "yes, unproven", "yes"]'
}

@test "a result is stale once code that it runs has changed, and not before" {
	make_project
	echo words >README.md
	commit
	run -0 papers/stale
	[[ -z $output ]]

	echo code >sim/caches.c
	run -1 papers/stale
	[[ $output == "virtual: sim/caches.c has changed since "* && ${#lines[@]} == 1 ]]

	echo code >src/pool.c
	commit
	run -1 papers/stale
	[[ ${#lines[@]} == 2 ]]
	regenerate real
	run -1 papers/stale
	[[ $output == "virtual: sim/caches.c and 1 more "* ]]
}

@test "a result that is missing, or of uncommitted code, is stale" {
	make_project
	rm papers/results/virtual.md
	echo code >src/pool.c
	regenerate real
	git checkout -q src
	run -1 papers/stale
	[[ $output == $'real: not made from committed code\nvirtual: no result' ]]
}
