#!/usr/bin/env bash
# What it costs to keep the log of the example's B+tree short. See docs/btree.md.
# shellcheck source=papers/lib/experiment.sh
source "$(dirname "$0")/../lib/experiment.sh"

# The tree fits, so only checkpoints write. These are counts: one thread, and no need to sync.
for size in 256KB 512KB 2MB; do
	record "" run --workload btree,btree-zipf --write-share 100% --full-checkpoints=off,on \
		--log-size "$size" --threads 1 --no-sync --page-size 1KB --pool-size 16MB \
		--data-size 8MB --requests "$(full_or_quick 2000000 100000)"
done

table "Pages written for 100 puts, in a tree of $(query first.data_pages) leaves that fits in the pool. A put logs 32 bytes." <<'END'
sort_by(.workload) | groups([.workload, .log_bytes]) as [$below, $full] | {
	workload: $below.workload, log: ($below.log_bytes | bytes),
	"below an LSN": (100 * $below.writes / $below.updates | fixed(1)),
	"in full": (100 * $full.writes / $full.updates | fixed(1)),
	saved: (1 - $below.writes / $full.writes | percent),
	"checkpoints below an LSN": $below.checkpoints, "full ones": $full.checkpoints
}
END
publish
