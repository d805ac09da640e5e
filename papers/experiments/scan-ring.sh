#!/usr/bin/env bash
# What a scan costs the hot set. See papers/paper.md.
# shellcheck source=papers/lib/experiment.sh
source "$(dirname "$0")/../lib/experiment.sh"

# One pass: 20,480 pages of scan, with a read of the hot set after every fourth.
record "" run --workload scan-mix --ring on,off --policy adaptive,clock --threads 1 \
	--pool-size 16MB --data-size 168MB --requests 25600

table "A scan of 10 times the pool. Alone, the hot set of half the pool would always hit." <<'END'
.[] | {
	policy, ring: (if .ring then "on" else "off" end), "hot hits": (.hot_hit_ratio | percent),
	"costs under 2 points": (.hot_hit_ratio > 0.98 | verdict)
}
END
publish
