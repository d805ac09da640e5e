#!/usr/bin/env bash
# How many evictions a reclaimer with a core to itself serves. See papers/paper.md.
# shellcheck source=papers/lib/experiment.sh
source "$(dirname "$0")/../lib/experiment.sh"

measure "" 7 300ms run --workload uniform,zipf --write-share 0,20% --no-sync --threads 1 \
	--pool-size 64MB --data-size "$(full_or_quick 256MB 96MB)"

table "One worker. The freelist must serve 95% of evictions, with under 5% of entries touched." <<'END'
.[] | share(.freelist_allocs; .evictions) as $served | {
	workload, updates: (.write_share | percent), "operations a second": speed,
	served: ($served | percent), touched: (touched_share | percent),
	"background CPU": (background_share | percent),
	reached: ($served >= 0.95 and touched_share < 0.05 | verdict)
}
END
publish
