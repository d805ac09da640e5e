#!/usr/bin/env bash
# What the library's assertions cost. See papers/appendix/thread-d.md.
# shellcheck source=papers/lib/experiment.sh
source "$(dirname "$0")/../lib/experiment.sh"

checked=$scratch/build
configure_without_rivals "$checked" "$papers/.." -Db_ndebug=false
ninja --quiet -C "$checked" bench/lfb-bench >/dev/null

work=(run --workload 'select-only,tpcb' --threads 1 --no-sync --pool-size '64MB,8MB' --data-size 32MB
	--duration "$(full_or_quick 150ms 10ms)")
for ((round = $(full_or_quick 11 1); round > 0; round--)); do
	record off "${work[@]}"
	bench=$checked/bench/lfb-bench record on "${work[@]}"
done

table "One thread, in builds without and with \`-Db_ndebug=false\`. Operations a second: median (spread)." <<'END'
groups([.workload, .pool_pages]) | [groups(.case) | median_round] as [$off, $on] | first | {
	workload, "data fits": (if .pool_pages < .data_pages then "no" else "yes" end),
	"no assertions": ($off | speed), assertions: ($on | speed),
	"with / without": ($on | over($off) | ratio)
}
END
publish
