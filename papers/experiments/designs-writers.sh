#!/usr/bin/env bash
# How many writers does `partitioned` need on a slow disk? See papers/appendix/designs.md.
# shellcheck source=papers/lib/experiment.sh
source "$(dirname "$0")/../lib/experiment.sh"
keep_files_in_memory

measure "" 7 300ms run --max-writers 1,4,16,64 --policy clock --write-share 50% \
	--disk-latency 200us --no-sync --pool-size 8MB --data-size 32MB --threads 2,8,32

table "Half updates, with 200 µs for each read and write. Operations a second: median (spread)." <<'END'
groups(.threads) | first as $one | .[] | {threads, "`max_writers`": .max_writers,
	"operations a second": speed, "over one writer": (if .max_writers > 1 then over($one) | ratio else null end),
	"writes by workers": (share(.writes_by_worker; .writes) | percent), "p99.9": (median_of(.p999_ns) | time)}
END
publish
