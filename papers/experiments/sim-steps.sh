#!/usr/bin/env bash
# What each mechanism adds on 128 simulated cores, from the commits that brought them.
# See papers/paper.md.
# shellcheck source=papers/lib/workloads.sh
source "$(dirname "$0")/../lib/workloads.sh"
simulator=$scratch/lfb-sim

step() { # NAME COMMIT
	build_commit "$2" bench/simulated/lfb-sim lfb-sim
simulate_workloads 128
	jq --arg step "$1 ($2)" '.step //= $step' "$scratch/rows.json" >"$scratch/named.json"
	mv "$scratch/named.json" "$scratch/rows.json"
}

step "Every pin in the header, one partition a node" 3b2d605
step "Slots, and a fair latch" 1225b26
step "A second try, then a longer back-off" 36f6ae3
step "More partitions" 0dbfd71
step "The policy's time in each partition" ef5f7f7
step "No pool-wide counts" 5e0aeef
step "Victims and probation in batches" dacb5ce
step "Eight CPUs a partition, with deputies" 0a6563d
step "Late hints, prefetching, and a shorter hit" 3f2a6ff

table "Operations a second on 128 cores. Each row adds to the one above." <<'END'
groups(.step) | {step: first.step} + columns(.case; speed)
END
table "The first row's limits." <<'END'
first.step as $first | .[] | select(.step == $first) | {
	workload: .case, "waiting for": hot_line, at: (if .hot_line_share >= 0.01 then .hot_line_source else null end),
	"served by freelists": (share(.freelist_allocs; .buffers_alloc) | percent)
}
END
publish
