#!/usr/bin/env bash
# What the double write costs the example's B+tree. See docs/btree.md.
# shellcheck source=papers/lib/experiment.sh
source "$(dirname "$0")/../lib/experiment.sh"

# The pool is small, so that the warm-up fills it with dirty pages.
measure "" 9 1s run --workload btree --write-share 100% --direct --no-double-write=off,on \
	--threads 1,2,8,32 --pool-size "$(megabytes 16)" --data-size "$(megabytes 64)"

table "Puts a second on a direct file four times the pool, with a commit after every 100." <<'END'
groups(.threads) as [$twice, $once] | ($twice | over($once)) as $kept | {
	threads: $once.threads, "written once": ($once | speed), "written twice": ($twice | speed),
	"twice / once": ($kept | ratio), "at least half": ($kept | reaches(0.5)),
	"the aim of 0.85": ($kept | reaches(0.85))
}
END
publish
