#!/usr/bin/env bats
# "lfb-bench compare". Programs that print given rates stand in for builds, so no test is timed.
# shellcheck disable=SC2154 # bats sets $stderr.

load run

# Makes a program that notes its call and then runs a script, where $call counts its calls from 1.
program() { # NAME SCRIPT
	# shellcheck disable=SC2016 # For the program to expand.
	printf '%s\n' '#!/bin/sh' 'echo "$0" >>calls' 'printf "%s\n" "$@" >arguments' \
		'call=$(grep -cxF "$0" calls)' "$2" >"$1"
	chmod +x "$1"
}

# Makes a program with a row for each rate, which is shell arithmetic.
build() { # NAME RATE...
	local rate rows='' threads=0

	for rate in "${@:2}"; do
		rows+="${rows:+,}{\"threads\": $((++threads)), \"ops_per_sec\": \$(($rate))}"
	done
	program "$1" "cat <<END"$'\n'"[$rows]"$'\n'END
}

compare() {
	"$LFB_BENCH" compare --repeat 20 --order-seed 1 --output json "$@" >rows.json
}

# Asserts an exit status and a part of the message, and that no result was printed.
fails() {
	run "-$1" --separate-stderr "$LFB_BENCH" compare "${@:3}"
	echo "$stderr"
	[[ $stderr == *"$2"* && -z $output ]]
}

@test "each row gets its ratio, its interval and its verdict" {
	build old 1000 1000 1000 1000
	build new '880 + call' '1200 + call' '990 + call' 1000
	compare ./old ./new
	rows 'map([.threads, .verdict, .different]) == [[1, "slower", true], [2, "faster", true],
		[3, "unproven", false], [4, "unproven", false]]'
	rows '.[0] | [.old_ops_per_sec, .new_ops_per_sec, .ratio, .ratio_ci_low, .ratio_ci_high]
		== [1000, 890, 0.89, 0.883, 0.898]'
	rows 'all(.repeats == 20 and .error_rate == 0.01 and .ci_confidence >= 1 - 0.01 / 4)'
	rows 'all(.old_commit == null and .commit != null)'
}

@test "pairing sees through a drift far larger than the difference" {
	build old '1000 * call'
	build new '900 * call'
	compare ./old ./new
	rows '.[0] | .verdict == "slower" and .ratio_ci_low == 0.9 and .ratio_ci_high == 0.9'
}

@test "more rows ask for more evidence, and a looser error rate for less" {
	wins='call > 3 ? 1100 : 900'
	build old 1000
	build new "$wins"
	compare ./old ./new
	rows '.[0].different'
	build old 1000 1000 1000 1000
	build new "$wins" 1000 1000 1000
	rm calls
	compare ./old ./new
	rows '.[0].different | not'
	rm calls
	compare ./old ./new --error-rate 5%
	rows '.[0].different'
}

@test "each round runs both builds, in an order that its seed repeats" {
	# Whichever goes second is twice as fast.
	# shellcheck disable=SC2016 # For the program to expand.
	for name in old new; do build $name '2000 - $(wc -l <calls) % 2 * 1000'; done
	compare ./old ./new
	rows '.[0] | [.ratio_ci_low, .ratio_ci_high, .different] == [0.5, 2, false]'
	[ "$(paste - - <calls | sort -u | xargs)" = './new ./old ./old ./new' ]
	mv calls first
	compare ./old ./new
	cmp calls first
	rm calls
	compare ./old ./new --order-seed 2
	run -1 cmp calls first
}

@test "programs get the options as typed, with small defaults, and no shell sees them" {
	build old 1000
	# shellcheck disable=SC2016 # The backticks are the test.
	name='a `touch ran`, "b"'
	build "$name" 1000
	compare ./old ./old
	[ "$(xargs <arguments)" = 'run --output=json --duration=10ms --pool-size=2MB --threads=1 --data-size=8MB' ]
	compare --threads 2,4 ./old "./$name" --file "$name" --requests 5 --cold
	printf '%s\n' run --output=json --requests=5 --pool-size=2MB --cold=on --threads=2,4 \
		"--file=$name" | diff - arguments
	[ ! -e ran ]
}

@test "a real build is compared in every format" {
	real=("$LFB_BENCH" "$LFB_BENCH" --workload 'uniform,hot' --requests 100 --repeat 4 --error-rate 50%)
	compare "${real[@]}"
	rows 'map(.workload) == ["uniform", "hot"] and all(.data_pages == 1024 and .ratio > 0)'
	rows 'all(.old_commit == .commit and .new_commit == .commit)'
	columns=$("${JQ:-jq}" --raw-output '.[0] | keys_unsorted | join(",")' rows.json)
	compare "${real[@]}" --output csv
	[ "$(head -1 rows.json)" = "$columns" ]
	compare "${real[@]}" --output table
	grep -E '^hot .* (faster|slower|unproven)$' rows.json
	(($(wc --max-line-length <rows.json) <= 80))
}

@test "bad usage is refused" {
	build old 1000 1000
	fails 2 'two programs' ./old
	fails 2 'two programs' ./old ./old ./old
	fails 2 --threads ./old ./old --threads 0
	fails 2 --plot ./old ./old --plot plot.svg
	fails 2 --error-rate ./old ./old --error-rate 0
	[ ! -e calls ]
	fails 2 'it takes 9' ./old ./old --repeat 8
	fails 2 'too few pages' "$LFB_BENCH" "$LFB_BENCH" --workload tpcb --data-size 8KB
}

@test "a program that fails is named, with its own message" {
	build old 1000
	fails 1 'cannot run ./missing' ./old ./missing
	program new 'echo disk on fire >&2; exit 3'
	fails 1 $'disk on fire\nlfb-bench: ./new ended with status 3' ./old ./new
	program new 'kill -KILL $$'
	fails 1 './new was killed' ./old ./new
	for text in '' hello '[]' '{}' '[1]' '[{"ops_per_sec": 0}]' '[{"ops_per_sec": "1"}]'; do
		program new "echo '$text'"
		fails 1 './new did not print results' ./old ./new
	done
}

@test "builds that do different work are not compared" {
	build old 1000
	build new 1000 1000
	fails 1 'number of rows' ./old ./new
	# shellcheck disable=SC2016 # For the program to expand.
	program new 'echo "[{\"threads\": $((call < 5 ? 1 : 2)), \"ops_per_sec\": 1}]"'
	fails 1 'differ in threads' ./old ./new
}
