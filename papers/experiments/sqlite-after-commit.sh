#!/usr/bin/env bash
# What another process's commit costs the next small query. See docs/benchmark.md.
# shellcheck source=papers/lib/experiment.sh
source "$(dirname "$0")/../lib/experiment.sh"
# shellcheck source=papers/lib/sqlite.sh
source "$papers/lib/sqlite.sh"

rounds=7
for ((round = 0; round < $(full_or_quick $rounds 1); round++)); do
	for pool in 64MB 4GB; do
		note_command LFBUF_POOL_SIZE=$pool sqlite-bench after-commit DATABASE ROUND "# $rounds rounds"
		LFBUF_POOL_SIZE=$pool sqlite_round after-commit $round '{
			journal: .[0], engine: .[1], frames: .[2], ops_per_sec: (1e9 / .[3]), mean_ns: .[4],
			invalidations: .[5]
		}'
	done
done

table "One row by its key, right after another process's commit. Time for a query: median (spread)." <<'END'
groups(.journal) | groups(.frames) | [groups(.engine) | median_round]
| one(.engine == "stock") as $stock | one(.engine == "lfbuf") as $lfbuf
| ($stock | over($lfbuf)) as $ratio
| {journal: first.journal, pool: (first.frames * 4096 | bytes)}
+ ([$stock, $lfbuf] | columns(.engine; with_spread(1e9 / .ops_per_sec | time))) + {
	"lfbuf / stock": ($ratio | ratio), "at most 3x": ($ratio | stays_under(3)),
	"the same, of means": ($lfbuf | over($stock; .mean_ns) | ratio),
	"invalidations a query": ($lfbuf.invalidations | fixed(2))
}
END
publish
