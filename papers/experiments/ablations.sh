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
			--repeat "$(full_or_quick 21 6)" --duration "$(full_or_quick "${run[0]}" 1ms)"
	done
}

real_tail() { # WORKLOAD
	local bench round side run

	build_without without
	read -ra run <<<"${real_workloads[$1]}"
	for ((round = 0; round < $(full_or_quick 7 1); round++)); do
		for side in with without; do
			bench=./$side
			record "$(title)|$1|$side" run "${run[@]:1}" --duration "$(full_or_quick 400ms 1ms)"
		done
	done
}

simulated() { :; }

by_option 'Nothing, as a control'
real 'uniform hits' 'uniform eviction, small pages'
for_each_mechanism

table "The rate without a mechanism over the rate with it: the median ratio, and its 95% interval.
Under 1, the mechanism pays. Each interval stands alone, so about one in twenty misses the truth." <<'END'
.[] | select(.verdict) | (.case / "|") as [$mechanism, $workload] | {
	"taken away": $mechanism, $workload, "operations a second with it": (.old_ops_per_sec | count),
	"without / with": ratio,
	"the mechanism": {slower: "pays", faster: "**costs**", unproven: "unproven"}[.verdict]
}
END
table "The 99.9th percentile of latency: the median of alternating rounds, and their range. It is no
ratio, since it jumps by a round of the scheduler once a thousandth of the operations sleep." <<'END'
map(select(.verdict | not) | .case /= "|") | groups(.case[:2])
| {"taken away": first.case[0], workload: first.case[1]} + ([groups(.case[2])] | columns(first.case[2];
	map(.p999_ns) | sort | "\(.[length / 2 | floor] | time) (\(first | time) to \(last | time))"))
END
publish
