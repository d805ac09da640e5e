#!/usr/bin/env bats
# The default policy against the clock that it replaces. Counts are exact, so nothing here is
# noisy. LFB_BENCH names lfb-bench.

# at_most TRACE POOL_PAGES FIELD:RATIO...: at each size, adaptive's FIELD over clock's.
at_most() {
	"$LFB_BENCH" replay "$1" --policy clock,adaptive --pool-pages "$2" \
		--partitions "${partitions:-1}" --output csv |
		awk -F, -v limits="${*:3}" '
		function field(name) { return $(NF - from_end[name]) }
		{ gsub(/[\r"]/, "") }
		NR == 1 { for (i = 1; i <= NF; i++) from_end[$i] = NF - i; next }
		{
			for (i = split(limits, limit, " "); i > 0; i--) {
				split(limit[i], part, ":")
				run = part[1] " at " field("pool_pages")
				if (!(run in first)) {
					first[run] = field(part[1])
					continue
				}
				print run ": " field(part[1]) " against " first[run]
				compared++
				failed += field(part[1]) > first[run] * part[2]
			}
		}
		END { exit failed || !compared }'
}

# follows POOL_PAGES NAME=VALUE...: the settings are those of moving-set.awk.
follows() {
	local pool=$1 setting settings=()

	for setting in seed=1 sets=12 "${@:2}"; do
		settings+=(-v "$setting")
	done
	echo "$*"
	awk "${settings[@]}" -f "$BATS_TEST_DIRNAME/moving-set.awk" >"$BATS_TEST_TMPDIR/trace.txt"
	at_most "$BATS_TEST_TMPDIR/trace.txt" "$pool" "misses:1.15"
}

@test "a loop that jumps, up to nearly the whole pool" {
	follows 1000 move=jump order=loop size=950 passes=10 sets=20
	follows 4096 move=jump order=loop size=3686 passes=6
	follows 2000 move=jump order=loop size=1400 passes=10 sets=20
	follows 2000 move=jump order=loop size=1000 passes=10 sets=20
	follows 1000 move=jump order=loop size=990 passes=2
	follows 1500 move=jump order=loop size=1485 passes=6
}

@test "a nearly full set that overlaps or slides, where the hand can fall out of step" {
	follows 1306 move=overlap order=loop size=1292 passes=8
	follows 4110 move=overlap order=sawtooth size=4069 passes=10
	follows 879 move=slide order=loop size=791 passes=8 beside=scan
	follows 679 move=slide order=sawtooth size=660 passes=4
	follows 645 move=slide order=sawtooth size=643 passes=10
	follows 1142 move=overlap order=loop size=1141 passes=10
}

@test "two sets that take turns beside a scan" {
	follows 7000 move=alternate order=sawtooth size=6650 passes=2 beside=scan
}

@test "pages that are used just twice, nearly a pool apart" {
	follows 659 move=tenants order=sawtooth size=634 passes=2 beside=hot seed=70134
	follows 3654 move=tenants order=sawtooth size=3525 passes=2 beside=hot seed=3231
	follows 600 move=tenants order=loop size=384 passes=8 beside=hot seed=1962418033
}

@test "in partitions, where a page may come back to another than it left" {
	local partitions=4

	follows 4096 move=tenants order=loop size=4057 passes=6
	follows 4096 move=slide order=shuffle size=3701 passes=6
	follows 4096 move=alternate order=sawtooth size=3981 passes=6
}

@test "a set that creeps along beside hot pages" {
	follows 1346 move=drift order=loop size=1153 passes=6 beside=hot seed=8901
	follows 463 move=slide order=shuffle size=412 passes=10 beside=hot seed=4190
}

@test "every kind of move, in every order" {
	local sizes=(400 560 720 760) passes=(3 5 8) besides=(nothing hot scan) run=0

	for move in jump slide overlap return alternate resize tenants drift; do
		for order in loop sawtooth shuffle uniform skew; do
			run=$((run + 1))
			follows 800 move=$move order=$order seed=$run size="${sizes[run % 4]}" \
				passes="${passes[run / 3 % 3]}" beside="${besides[run % 3]}"
		done
	done
}

@test "TPC-B takes no more writes, and at most twice the log flushes" {
	at_most "$BATS_TEST_DIRNAME/../../papers/traces/pg-tpcb.csv.zst" 1024,4096,16384 \
		misses:1 writes:1 log_flushes:2
}

@test "so does an UPDATE under 20 indexes" {
	at_most "$BATS_TEST_DIRNAME/../../papers/traces/pg-update20.csv.zst" 2048,8192 \
		misses:1.01 writes:1 log_flushes:2
}
