#!/usr/bin/env bats
# --policy with the path of a shared object.

load run

# Builds the example as $1, after the sed script $2.
build_sieve() {
	local top=$BATS_TEST_DIRNAME/../..

	sed "${2-}" "$top/docs/examples/sieve.c" | cc -O2 -shared -fPIC -I"$top/include" -x c - -o "$1"
}

@test "a path runs beside a name, and is reported as given" {
	build_sieve sieve.so
	measure_scratch --policy "clock,sieve.so,$PWD/sieve.so" --reclaim partitioned,atomic-sweep
	rows 'length == 6 and all(.misses > 0) and (map(.policy) | index("sieve.so"))'
}

@test "compare passes it on" {
	build_sieve sieve.so
	"$LFB_BENCH" compare "$LFB_BENCH" "$LFB_BENCH" --policy ./sieve.so --repeat 10 --output json >rows.json
	rows 'length > 0'
}

@test "what cannot be a policy is refused, with the reason" {
	refuses 2 'cannot load ./missing.so: cannot open shared object file' --policy missing.so
	seq 1000 >text.so
	refuses 2 'cannot load ./text.so: invalid ELF header' --policy ./text.so
	build_sieve mute.so '/^LFB_EXPORT_POLICY/d'
	refuses 2 './mute.so exports no policy' --policy ./mute.so
	build_sieve future.so 's/= LFB_POLICY_VERSION/= 1000/'
	refuses 2 './future.so has version 1000' --policy ./future.so
	build_sieve gappy.so 's/\[UNVISITED\] = VISITED,//'
	refuses 2 "policy 'sieve': rank_after_hit[8] is 0" --policy ./gappy.so --data-size 4MB
}
