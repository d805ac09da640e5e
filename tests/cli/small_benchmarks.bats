#!/usr/bin/env bats
# lfb-bench freelist, calls, merge and footprint.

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

@test "calls: every call runs among other files and workers, and on a long file" {
	bench calls --pool-size 256KB --files 0,20 --workers 5 --file-pages 1,100000 --duration 1ms \
		--repeat 2 --no-sync
	rows 'group_by(.call) | length == 27 and all(map([.files, .workers, .file_pages])
		== [[0, 5, 1], [0, 5, 100000], [20, 5, 1], [20, 5, 100000]])'
	[ -z "$(ls scratch)" ]
}

@test "calls and merge raise the soft limit on descriptors, and refuse to pass the hard one" {
	ulimit -Sn 64
	ulimit -Hn 512
	for command in 'calls --call open' 'merge --access stream --data-size 4MB'; do
		# shellcheck disable=SC2086 # Several words.
		bench $command --files 200 --pool-size 1MB --duration 1ms --repeat 1 --no-sync
		# shellcheck disable=SC2086
		run -2 "$LFB_BENCH" $command --files 300
		[[ $output == *"hard limit is 512"* ]]
	done
}

@test "merge: pins read each page once, streams at least once, and writes reach the files" {
	bench merge --files 1,3 --pool-size 1MB --data-size 4MB --duration 1ms --repeat 2 --no-sync
	rows 'length == 12 and (map([.files, .data_pages]) | unique == [[1, 512], [3, 510]])'
	rows 'map(select(.access | endswith("pin")).reads_per_page) == [1, 1, 1, 1]'
	rows 'all(if .access | endswith("overwrite") then .writes_per_page else .reads_per_page end >= 1)'
}

@test "async: every depth misses, with io_uring and without, and small data is refused" {
	bench async --direct=off --io-uring=on,off --depth 0,8 --pool-size 256KB --data-size 8MB \
		--duration 20ms --repeat 1
	rows 'map([.io_uring, .depth]) == [[true, 0], [true, 8], [false, 0], [false, 8]]'
	rows 'all(.misses_per_sec > 0) and all(.depth > 0 or .speedup == 1)'
	run -2 "$LFB_BENCH" async --pool-size 8MB --data-size 8MB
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
		'calls --pool-size 256KB --duration 1ms --no-sync --repeat 1' \
		'merge --files 2 --pool-size 256KB --data-size 1MB --duration 1ms --no-sync --repeat 1'; do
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
	run -2 "$LFB_BENCH" calls --file-pages 0
	run -2 "$LFB_BENCH" merge --files 64 --data-size 64KB
	run -2 "$LFB_BENCH" footprint --data-size 1KB
	run -1 "$LFB_BENCH" calls --pool-size 8KB
	[[ $output == *16* ]]
}

@test "--each-round gives every round its own row" {
	for command in 'freelist --threads 1 --queue lfbuf' 'calls --pool-size 256KB --call pin' \
		'merge --files 2 --access pin --pool-size 256KB --data-size 1MB' \
		'async --direct=off --depth 0 --pool-size 256KB --data-size 1MB'; do
		read -ra words <<<"$command"
		bench "${words[@]}" --duration 1ms --repeat 3 --each-round
		rows 'map([.round, .repeats, .spread]) == [[1, 3, null], [2, 3, null], [3, 3, null]]'
	done
}
