#!/usr/bin/env bats
# lfb-bench writes only where it should, and what it writes is valid whatever a file is called.
# shellcheck disable=SC2154 # bats sets $stderr, and run.bash $pid.

load run

replay() {
	"$LFB_BENCH" replay --pool-pages 16,32 "$@"
}

# Prints the text of a plot, if it is well-formed XML.
plot_text() {
	xmllint --nonet --xpath 'string(/)' "$1"
}

@test "--plot refuses a file that is not a plot, before the run" {
	seq 100 >a.txt
	seq 200 >b.txt
	printf '<?xml version="1.0"?>\n<svg xmlns="http://www.w3.org/2000/svg"/>\n' >drawing.svg
	ln -s a.txt link.svg
	before=$(cksum ./*.*)
	for file in a.txt b.txt drawing.svg link.svg scratch; do
		run -2 --separate-stderr replay --plot "$file" b.txt
		[[ $stderr == *"$file"*"not a plot"* && -z $output ]]
		refuses 2 'not a plot' --data-size 1MB --threads 1 --requests 10 --plot "$file"
	done
	[ "$(cksum ./*.*)" = "$before" ]
}

@test "--plot replaces a plot or an empty file, and writes to a pipe" {
	seq 100 >trace
	touch plot.svg
	replay trace --policy fifo --plot plot.svg
	replay trace --policy belady --plot plot.svg
	plot_text plot.svg | grep belady
	replay trace --plot /dev/stdout | grep '</svg>'
}

@test "--plot spares a file that was filled during the run" {
	run -1 measure_scratch --plot rows.json
	[[ $output == *'not a plot'* ]]
	rows 'length == 1'
}

@test "the profiler replaces nothing but a recording" {
	seq 100 | tee my.db >other.old
	for file in my.db other; do
		PERF_DATA=$file run -2 "$BATS_TEST_DIRNAME/../../bench/profile" --threads 1 \
			--data-size 1MB --requests 10
		[[ $output == *'not a recording'* ]]
	done
	seq 100 | cmp - my.db
	cmp my.db other.old
}

@test "the profiler draws over no other file" {
	profile=$BATS_TEST_DIRNAME/../../bench/profile
	echo '<svg/>' >logo.svg
	run -2 "$profile" --threads 1 --flame-graph logo.svg
	[[ $output == *'not one of'* && $(cat logo.svg) == '<svg/>' ]]
	run -2 "$profile" --flame-graph=missing/new.svg
	[[ $output == *'cannot write'* ]]
	run -2 "$profile" --flame-graph
	[[ $output == *"needs a file's name"* ]]
	run -2 "$profile" --stat --flame-graph new.svg
	[[ $output == *'nothing to draw'* && ! -e new.svg ]]
}

@test "the profiler counts, and draws over its own graph" {
	profile=$BATS_TEST_DIRNAME/../../bench/profile
	short=(--threads 1 --data-size 1MB --requests 20000)
	perf stat true 2>/dev/null || skip "perf cannot count here"
	run -0 "$profile" --stat "${short[@]}"
	[[ $output == *task-clock* && ! -e perf.data ]]
	PATH=$PATH:/usr/share/perl5/Devel/NYTProf command -v flamegraph.pl || skip "no flamegraph.pl"
	for _ in new again; do
		PERF_ARGS='--no-buildid-cache -e cpu-clock -c 20000' "$profile" --flame-graph f.svg "${short[@]}"
		grep -q '<title>worker (.*samples' f.svg
	done
}

@test "no name reaches CSV as a formula" {
	for name in =1+2.txt +1 -1 '@SUM(1)' $'\t=1' ' =1'; do
		seq 3000 >"./$name"
		replay --output csv -- "$name" | grep -F "\"'$name\","
		measure --file "$name" --output csv
		grep -F ",\"'$name\"," rows.json
		measure --file "$name"
		[ "$("${JQ:-jq}" --raw-output '.[0].file' rows.json)" = "$name" ]
	done
	# Many spreadsheets split at semicolons.
	seq 100 >'a;=1'
	replay --output csv 'a;=1' | grep '^"a;=1",'
}

@test "bytes that are not UTF-8 are marked, and the rest of the name is kept" {
	name=$'caf\xe9-ü'
	seq 100 >"$name"
	for format in table csv json; do
		replay "$name" --output "$format" --plot plot.svg | grep -F 'caf�-ü'
	done
	plot_text plot.svg | grep -F 'caf�-ü'
}

@test "a plot shows markup and escapes as they were typed" {
	# shellcheck disable=SC2016 # The backticks are the test.
	for name in '<a>&amp;' 'a&#xZ' ']]>' '\U+0001\n' '`touch ran`@x_1^{2}%s"' \
		"$(printf '&%.0s' {1..255})"; do
		seq 100 >"$name"
		replay "$name" --plot plot.svg
		plot_text plot.svg | grep -F -- "$name"
	done
	[ ! -e ran ]
}

@test "control characters reach neither a table nor a plot" {
	name=$'a\e[2Jb\xc2\x9bc\xef\xbf\xbfd\ne'
	seq 100 >"$name"
	replay "$name" --plot plot.svg | grep -F 'a?[2Jb?c?d?e'
	plot_text plot.svg | grep -F 'a?[2Jb?c?d?e'
}

@test "no file takes the place of a closed standard stream" {
	"$LFB_BENCH" run --data-size 1MB --threads 1 --duration 60s <&- >&- 2>&- 3>&- &
	pid=$!
	until grep -qsx worker-0 /proc/"$pid"/task/*/comm; do
		kill -0 "$pid"
		sleep 0.01
	done
	[ -z "$(find /proc/"$pid"/fd -name '[012]' ! -lname /dev/null)" ]
	kill -INT "$pid"
	wait "$pid" || pid=
}

@test "a closed stream is an error where it is needed, and harmless elsewhere" {
	seq 100 >trace
	# Here and not around "run", whose own pipes would take the descriptors.
	without_input() { "$@" <&-; }
	without_output() { "$@" >&-; }
	without_input replay trace --plot plot.svg 2>&-
	plot_text plot.svg | grep adaptive
	run -1 without_input replay -
	[[ $output == *'standard input'*'Bad file descriptor'* ]]
	run -1 without_output "$LFB_BENCH" run --data-size 1MB --threads 1 --requests 10
	[[ $output == *'cannot write standard output'* ]]
}
