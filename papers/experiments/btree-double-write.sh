#!/usr/bin/env bash
# What the double write costs the example's B+tree. See docs/btree.md.
# shellcheck source=papers/lib/experiment.sh
source "$(dirname "$0")/../lib/experiment.sh"

# The pool is small, so that the warm-up fills it with dirty pages.
measure "" 9 2s run --workload btree --write-share 100% --direct --no-double-write=off,on \
	--threads 1,2,8,32 --pool-size "$(megabytes 16)" --data-size "$(megabytes 64)"

table "Puts a second on a direct file four times the pool, with a commit after every 100." <<'END'
groups(.threads) as [$twice, $once] | ($twice.ops_per_sec / $once.ops_per_sec) as $kept | {
	threads: $once.threads, "written once": ($once | speed), "written twice": ($twice | speed),
	"speed kept": ($kept | percent), "at least half": ($kept >= 0.5 | verdict),
	"the aim of 85%": ($kept >= 0.85 | verdict)
}
END
publish
