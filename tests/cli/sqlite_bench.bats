#!/usr/bin/env bats
# sqlite-bench, shortened.

load run

@test "after-commit: every query sees the commit, and a changed file drops the pool's pages" {
	PAPERS_QUICK=1 LFBUF_POOL_SIZE=1MB "$SQLITE_BENCH" after-commit test.db 0 >lines
	"${JQ:-jq}" --null-input --raw-input '[inputs | split("\t") | map(tonumber? // .)]' lines >rows.json
	rows 'length == 6 and all(.[2] == 256)'
	rows 'map(select(.[5] >= 1)[:2]) == [["rollback", "lfbuf"], ["wal-checkpoint", "lfbuf"]]'
}
