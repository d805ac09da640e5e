#!/usr/bin/env bats
# lfb-bench freelist, calls and footprint.

load run

bench() {
	"$LFB_BENCH" "$@" --output json >rows.json
}

@test "freelist: every queue keeps its values, and a stalled ck_ring still ends" {
	# ThreadSanitizer cannot see Concurrency Kit's atomics, which are assembly.
	echo 'race:freelist/ck.c' >suppressions
	TSAN_OPTIONS="${TSAN_OPTIONS-} suppressions=$PWD/suppressions" \
		bench freelist --threads 1,32 --duration 10ms --repeat 1
	rows 'map(.queue) | contains(["lfbuf", "lfbuf-batch", "ck_ring", "mutex"])'
	rows 'all(.lost == 0 and .doubled == 0)'
	rows 'map(select(.queue | startswith("lfbuf"))) | all(.false_empties == 0)'
}

@test "calls: only the scan visits more frames in a larger pool" {
	bench calls --pool-size 256KB,4MB --duration 1ms --no-sync
	rows 'length == 54 and all(.mean_ns_min > 0 and .mean_ns_min <= .mean_ns and .mean_ns <= .mean_ns_max)'
	rows 'group_by(.call) | map(select(.[0].frames_visited + 1 < .[1].frames_visited)[0].call)
		== ["scan-checkpoint"]'
}

@test "footprint: pages are untouched at open, and all there after the reads" {
	bench footprint --pool-size 8MB --data-size 1GB
	rows 'map([.stage, .page_bytes]) == [["open", 0], ["read", 8388608]]'
	rows '.[1].resident_bytes > .[1].page_bytes'
}

@test "every command's rows name the commit" {
	seq 100 >trace
	for command in 'run --threads 1 --data-size 1MB --requests 10' 'replay trace --pool-pages 16' \
		'freelist --threads 1 --duration 1ms --repeat 1' 'footprint --pool-size 1MB --data-size 1MB' \
		'calls --pool-size 256KB --duration 1ms --no-sync --repeat 1'; do
		# shellcheck disable=SC2086 # Several words.
		bench $command
		rows 'length > 0 and all(.commit | test("^([0-9a-f]{12,}(-dirty)?|unknown)$"))'
	done
}

@test "the commit is the tree's own, marked if dirty, and survives in an archive" {
	command -v git || skip "git is not installed"
	grep -q 'Format:%H' "$BATS_TEST_DIRNAME/../../kit/name-commit" || skip "this is an archive"
	mkdir -p tree/kit tree/archive tree/copy
	cp "$BATS_TEST_DIRNAME/../../kit/name-commit" tree/kit
	cp "$BATS_TEST_DIRNAME/../../.gitattributes" tree
	cd tree
	git init --quiet
	git add .
	git -c user.name=test -c user.email=test@example.org commit --quiet --message test
	git tag v1
	commit=$(git rev-parse --short=12 HEAD)
	git archive HEAD | tar -x -C archive
	cp -R kit copy
	[ "$(kit/name-commit)" = "$commit" ]
	echo >>.gitattributes
	[ "$(kit/name-commit)" = "$commit-dirty" ]
	[ "$(archive/kit/name-commit)" = "$commit" ]
	[ "$(copy/kit/name-commit)" = unknown ]
}

@test "bad options are refused" {
	run -2 "$LFB_BENCH" freelist --queue heap
	run -2 "$LFB_BENCH" freelist --threads 257
	run -2 "$LFB_BENCH" calls --duration 0
	run -2 "$LFB_BENCH" footprint --data-size 1KB
	run -1 "$LFB_BENCH" calls --pool-size 8KB
	[[ $output == *16* ]]
}
