#!/usr/bin/env bash
# Each mechanism taken away in turn, on real cores. papers/ablations/ has the list.
# shellcheck source=papers/lib/experiment.sh
source "$(dirname "$0")/../lib/experiment.sh"
# shellcheck source=papers/ablations/ablate.sh
source "$papers/ablations/ablate.sh"
cd "$scratch"
build_with bench/lfb-bench
keep_files_in_memory

real() { # WORKLOAD...
	local workload run

	build_without without
	for workload; do
		read -ra run <<<"${real_workloads[$workload]}"
		record "$(title)|$workload" compare ./with ./without "${run[@]:1}" --error-rate 5% \
			--repeat "$(full_or_quick 25 6)" --duration "$(full_or_quick "${run[0]}" 1ms)"
	done
}

simulated() { :; }

by_option 'Nothing, as a control'
real 'uniform hits' 'uniform eviction, small pages'
for_each_mechanism

table "The rate without a mechanism over the rate with it: the median ratio, and its 95% interval.
Under 1, the mechanism pays. Each interval stands alone, so about one in twenty misses the truth." <<'END'
.[] | (.case / "|") as [$mechanism, $workload] | {
	"taken away": $mechanism, $workload, "operations a second with it": (.old_ops_per_sec | count),
	"without / with": ratio,
	"the mechanism": {slower: "pays", faster: "**costs**", unproven: "unproven"}[.verdict]
}
END
publish
