#!/usr/bin/env bash
# lfbuf beside Berkeley DB, the kernel's cache and the floor. See papers/paper.md.
# shellcheck source=papers/lib/experiment.sh
source "$(dirname "$0")/../lib/experiment.sh"
keep_files_in_memory

race=(run --engine 'lfbuf,bdb,pread,mmap,floor' --threads 2 --write-share 0
	--workload 'uniform,zipf' --data-size "$(megabytes 448)")

measure "" 7 150ms "${race[@]}" --pool-size "$(megabytes 512),$(megabytes 64)"

table "Operations a second at two threads: median (spread). pread and mmap have no pool." <<'END'
# A rival's own pool_pages may be larger, or null, so each takes that of lfbuf's row before it.
[foreach .[] as $row (null; if $row.engine == "lfbuf" then $row.pool_pages else . end;
	$row + {pool_pages: .})]
| groups([.workload, .pool_pages]) | {
	workload: (first | .workload + if .pool_pages < .data_pages then " eviction" else " hits" end)
} + columns(.engine; speed) + (first as $lfbuf | .[1:]
	| columns("lfbuf / \(.engine)"; . as $other | $lfbuf | over($other) | ratio))
END
publish
