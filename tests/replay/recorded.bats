#!/usr/bin/env bats
# Traces that a live pool has recorded, played again.

setup() {
	cd "$BATS_TEST_TMPDIR" || return
}

counts() { # TRACE OPTION...
	"$LFB_BENCH" replay "$@" --output json 2>notes | jq -r '.[] | "\(.misses) \(.writes) \(.log_flushes)"'
}

# Records a run in ./trace. Its replay must have the same counts, and no record may be dropped.
replays_alike() { # POLICY FRAMES SEED STEPS [MAX_FRAMES]
	local live

	rm -f trace
	live=$("$HOST" trace "$@")
	[ "$(counts trace --policy "$1") 0" = "$live" ]
}

@test "a replay has the misses, writes and flushes of the run that was recorded" {
	local policy seed
	for policy in adaptive clock lru lru2 fifo; do
		for seed in 1 2 3; do
			replays_alike "$policy" $((40 * seed ** 3)) "$seed" 20000
		done
	done
	grep -q 'recorded by a pool of 1080 pages' notes
}

@test "so it has where a stream's opening flushes the log, as it often does in a small pool" {
	local seed
	for seed in {31..38}; do
		replays_alike clock $((40 + seed % 4 * 20)) "$seed" 20000
	done
}

@test "it follows a pool's resizes, unless it is given a size" {
	local policy seed
	for policy in adaptive clock lru lru2 fifo; do
		for seed in 1 2; do
			replays_alike "$policy" 100 "$seed" 10000 $((200 * seed ** 2))
		done
	done
	grep -v ^resize trace >fixed
	[ "$(counts trace --pool-pages 100)" = "$(counts fixed)" ]
	[ "$(counts trace)" != "$(counts fixed)" ]
}

@test "other pools and policies play it too, and none beats Belady" {
	"$HOST" trace adaptive 200 1 20000
	"$LFB_BENCH" replay trace --policy belady,adaptive,clock --pool-pages 50,1000 --threads 1,2 \
		--output json >rows 2>notes
	jq -e 'length == 10 and (group_by(.pool_pages) | all(min_by(.misses).policy == "belady"))' rows
	[ "$(counts trace --reclaimers | wc -l)" = 1 ]
}

@test "it reads the same compressed, piped or saved with CRLF" {
	"$HOST" trace clock 100 1 3000
	gzip <trace >trace.gz
	sed 's/$/\r/' trace >trace.csv
	[ "$(counts trace.gz)" = "$(counts trace)" ]
	[ "$(counts trace.csv)" = "$(counts - <trace)" ]
}

@test "a trace with gaps gives its plain requests, and says so" {
	"$HOST" whole clock 100 1 3000
	{ awk 'NR < 3 || NR % 7' whole && echo dropped,0,0,0,600; } >trace
	[ -n "$(counts trace)" ]
	grep -q 'dropped 600 records' notes
}

@test "pins that overlap are one request each, and a cut last row is left out" {
	"$HOST" whole clock 100 1 10
	{
		head -n 2 whole
		printf '%s\n' worker,1,0,0,0 open,1,1,9,0 {pin,dirty,unpin},1,1,{3,4},0
		printf rea
	} >trace
	"$LFB_BENCH" replay trace --threads 1,2 --output json 2>notes |
		jq -e 'length == 2 and all(.requests == 2 and .misses == 2 and .dirty_at_end == 2)'
	grep -q 'last row is cut short' notes
}

refused() { # WORDS SED_SCRIPT
	sed "$2" trace >spoilt
	"$LFB_BENCH" replay spoilt >rows 2>notes && return 1
	[ ! -s rows ]
	grep -qF "$1" notes
}

@test "a damaged trace, or a later version, gives no result" {
	"$HOST" trace clock 100 1 3000
	refused 'version 1 only' '1s/trace 1/trace 2/'
	refused 'no number for frames' '1s/frames=/size=/'
	refused "no pool records 'op'" '2s/file,page/page,file/'
	refused 'line 20: a row needs' '20s/,[0-9]*$//'
	refused "no pool records 'peek'" '20s/^[a-z-]*/peek/'
	refused "no 'open' came before" '/^open,1,2/d'
	refused "no 'pin' came before" '/^hold/d'
}

@test "a trace of version 1 still plays" {
	"$LFB_BENCH" replay "$BATS_TEST_DIRNAME/recorded-1.trace.zst" --output json 2>notes |
		jq -e '.[0] | .pool_pages == 64 and .requests == 4198 and .distinct_pages == 459'
}
