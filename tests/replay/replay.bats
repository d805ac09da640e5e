#!/usr/bin/env bats
# lfb-bench replay, as a user runs it. LFB_BENCH names the program.
#
# pg-select.csv.zst is every buffer request of PostgreSQL 15.18 under pgbench select-only, at
# scale 20, captured for this project. With 4096 buffers the server counted 477,351 misses.
# shellcheck disable=SC2154 # bats sets stderr

bats_require_minimum_version 1.5.0

setup() {
	cd "$BATS_TEST_TMPDIR" || return
	export TMPDIR=$PWD
	# Three rounds over 100 pages, in two files with the same 50 block numbers. File 2 is written.
	awk 'BEGIN {
		print "file,block,op"
		for (i = 0; i < 300; i++) print i % 2 + 1 ",1844674407370955" 1500 + int(i / 2) % 50 "," (i % 2 ? "w" : "r")
	}' >loop.csv
}

# fields NAME,.. ARGUMENT...: prints those fields of each run, as "a:b a:b".
fields() {
	local names=$1 csv
	shift
	csv=$("$LFB_BENCH" replay "$@" --output csv) || return
	awk -F, -v names="$names" '
		{ gsub(/[\r"]/, "") }
		NR == 1 { for (i = 1; i <= NF; i++) at[$i] = i; count = split(names, name); next }
		{ for (i = 1; i <= count; i++) printf "%s%s", (i > 1 ? ":" : NR > 2 ? " " : ""), $at[name[i]] }
	' <<<"$csv"
}

@test "clock misses exactly as often as PostgreSQL did" {
	run -0 --separate-stderr fields requests,misses "$BATS_TEST_DIRNAME/pg-select.csv.zst" --policy clock --pool-pages 4096
	[ "$output" = 1202676:477351 ]
}

@test "lists multiply the runs, also from a pipe and with percentages" {
	run -0 --separate-stderr fields policy,pool_pages,misses - --format csv --policy lru,belady --pool-pages 29%,100 < <(cat loop.csv)
	[ "$output" = "lru:29:300 lru:100:100 belady:29:242 belady:100:100" ]
}

@test "a share too small for a pool gives the smallest pool" {
	run -0 --separate-stderr fields pool_pages loop.csv --pool-pages 1%
	[ "$output" = 16 ]
}

@test "writes and log flushes are counted" {
	run -0 --separate-stderr fields writes,dirty_at_end,log_flushes loop.csv --policy fifo --pool-pages 20,100
	[ "$output" = "140:10:14 0:50:0" ]
}

@test "threads share the requests, with reclaimers and partitions" {
	run -0 --separate-stderr fields threads,misses loop.csv --pool-pages 400 --threads 1,3 --reclaimers --partitions 4
	[ "$output" = "1:100 3:100" ]
}

@test "columns can be chosen" {
	run -0 --separate-stderr fields distinct_pages,writes loop.csv --pool-pages 16 --file-column none --op-column none
	[ "$output" = 50:0 ]
}

@test "standard error says which column plays which part" {
	printf 'time,disk,rw,lba,size\n1,0,1,8,4096\n' >disk.csv
	run -0 --separate-stderr "$LFB_BENCH" replay disk.csv --pool-pages 16
	for clause in 'page: column 4 ("lba")' 'file: column 2' 'op: column 3' 'size: column 5' \
		'unused: column 1' 'op 1 is a write' 'pages of 4096 bytes; offsets in units of 512'; do
		[[ $stderr == *"$clause"* ]]
	done
}

@test "many traces are summed up against a baseline" {
	seq 100 >./=once.txt
	set -- loop.csv =once.txt --pool-pages 29
	run -0 --separate-stderr fields trace,baseline,misses_over_baseline "$@" --policy belady
	[ "$output" = "loop.csv:clock:0.806666666667 '=once.txt:clock:1.0" ]
	run -0 --separate-stderr fields policy,runs,geometric_mean,worst,worst_trace "$@" --policy lru --baseline belady --summary
	[ "$output" = lru:2:1.11340442854:1.23966942149:loop.csv ]
	"$LFB_BENCH" replay "$@" --output json | jq -e 'length == 2'
	"$LFB_BENCH" replay "$@" | grep geometric_mean
}

@test "shares that give one pool count once in a summary" {
	run -0 --separate-stderr fields runs loop.csv --pool-pages 1%,5%,50% --summary
	[ "$output" = 2 ]
}

@test "one refused trace among many leaves no result" {
	echo x1 >bad.txt
	run -1 --separate-stderr "$LFB_BENCH" replay loop.csv bad.txt
	[ -z "$output" ]
}

@test "a damaged trace gives its place, no result, and leaves no file" {
	echo 1,2 >>loop.csv
	run -1 --separate-stderr "$LFB_BENCH" replay loop.csv
	[ -z "$output" ]
	[[ $stderr == *"loop.csv: line 302: "*"too few fields"* ]]
	[ -z "$(find . -name 'lfb-replay-*')" ]
}

@test "what cannot be read or kept is a failure" {
	run -1 "$LFB_BENCH" replay missing.csv
	[[ $output == *"missing.csv: No such file"* ]]
	run -1 "$LFB_BENCH" replay .
	[[ $output == *"Is a directory"* ]]
	run -1 env TMPDIR=missing "$LFB_BENCH" replay loop.csv
	[[ $output == *"see TMPDIR"* ]]
}

@test "bad usage exits with 2" {
	run -2 "$LFB_BENCH" replay
	for option in --policy=mru --pool-pages={15,0%,101%,x} --format=xml --threads=0 --offset-unit=x --baseline=mru loop.csv; do
		run -2 "$LFB_BENCH" replay loop.csv "$option"
	done
}

@test "the plot has a line a policy" {
	command -v gnuplot || skip "gnuplot is not installed"
	run -0 "$LFB_BENCH" replay loop.csv --policy clock,belady --pool-pages 20,50 --plot plot.svg
	grep -q clock plot.svg
	grep -q belady plot.svg
}
