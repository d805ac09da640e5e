#!/usr/bin/env bash
# The memory that a pool takes beyond its pages. See papers/paper.md.
# shellcheck source=papers/lib/experiment.sh
source "$(dirname "$0")/../lib/experiment.sh"

record "" footprint --pool-size "$(megabytes 64)" --data-size 1TB
record "" footprint --pool-size "$(megabytes 1024)" --data-size "$(megabytes 4096)"
record "" footprint --pool-size "$(megabytes 1024)" --data-size 1TB

table "Random reads of a sparse file. Beyond its pages a pool may take 2%, plus 4 MiB." <<'END'
groups([.pool_pages, .data_pages]) | one(.stage == "open") as $open | one(.stage == "read")
| (.pool_pages * 8192) as $pool | {
	pool: ($pool | bytes), file: (.data_pages * 8192 | bytes),
	"resident at open": ($open.resident_bytes | bytes),
	"beyond the pages, when full": (.overhead_bytes | bytes),
	"of the pool": (.overhead_ratio | percent),
	reached: (.overhead_bytes <= 0.02 * $pool + 4 * 1024 * 1024 | verdict)
}
END
publish
