#!/usr/bin/env bash
# SQLite on lfbuf beside stock SQLite, at equal total cache memory. See papers/appendix/sqlite.md.
# shellcheck source=papers/lib/experiment.sh
source "$(dirname "$0")/../lib/experiment.sh"
# shellcheck source=papers/lib/sqlite.sh
source "$papers/lib/sqlite.sh"

measure_sqlite() { # WORKLOAD ROUNDS PROGRAM
	note_command sqlite-bench "$1" DATABASE ROUND "# $2 rounds"
	for ((round = 0; round < $(full_or_quick "$2" 1); round++)); do
		sqlite_round "$1" $round "$3"
	done
}

for size in small large; do
	measure_sqlite select-$size 7 '{connections: .[0], engine: .[1], ops_per_sec: .[2], reads: .[3]}'
	table "Select-only, $size database. Queries a second: median (spread)." <<-END
		map(select(.case == "select-$size")) | groups(.connections) | [groups(.engine) | median_round]
		| one(.engine == "stock") as \$stock | one(.engine == "lfbuf") as \$lfbuf
		| {connections: first.connections} + columns(.engine; speed) + {
			"lfbuf / stock": (\$lfbuf | over(\$stock) | ratio),
			"reads a query, stock": (\$stock.reads | fixed(2)),
			"reads a query, lfbuf": (\$lfbuf.reads | fixed(2))
		}
	END
done

measure_sqlite update 6 '{engine: .[0], ops_per_sec: (1 / .[1]), reads: .[2], writes: .[3]}'
table "One UPDATE under 20 indexes. Seconds: median (spread)." <<'END'
map(select(.case == "update")) | [groups(.engine) | median_round]
| one(.engine == "stock") as $stock | .[] | {
	engine, seconds: with_spread(1 / .ops_per_sec | fixed(1)),
	"speed / stock": (if .engine == "stock" then null else over($stock) | ratio end),
	"pages read": (.reads | count), "pages written": (.writes | count)
}
END

plot "SQLite with 32 MB of cache" "connections" "queries a second" <<'END'
map(select(.connections)) | groups([.case, .engine, .connections]) | median_round
| point(.engine; .connections; "ops_per_sec") + {panel: .case}
END
publish
