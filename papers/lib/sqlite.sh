# shellcheck shell=bash
# What the experiments on SQLite share. Source it after experiment.sh, which sets these:
# shellcheck disable=SC2154

sqlite_bench=$build/bench/sqlite/sqlite-bench
if [[ ! -x $sqlite_bench ]]; then
	echo "$0: $sqlite_bench is missing; install libsqlite3-dev, then build" >&2
	exit 1
fi

# Runs one round and keeps its rows. The jq program makes a row from the fields of a line.
sqlite_round() { # WORKLOAD ROUND PROGRAM
	"$sqlite_bench" "$1" "$scratch/$1.db" "$2" |
		jq --raw-input "[split(\"\t\") | map(tonumber? // .) | $3]" | keep_rows "$1"
}
