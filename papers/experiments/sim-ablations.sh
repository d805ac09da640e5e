#!/usr/bin/env bash
# Each mechanism taken away in turn, on 128 simulated cores. papers/ablations/ has the list.
# shellcheck source=papers/lib/experiment.sh
source "$(dirname "$0")/../lib/experiment.sh"
# shellcheck source=papers/ablations/ablate.sh
source "$papers/ablations/ablate.sh"
build_with bench/simulated/lfb-sim
keep_files_in_memory

# A run repeats exactly, but under contention another seed can change it much.
seeds=$(full_or_quick 3 1)
builds=0 started=0
declare -A has_baseline

simulate_one() { # PROGRAM MECHANISM WORKLOAD SEED
	local simulator=$1 run

	read -ra run <<<"${simulated_workloads[$3]}"
	simulate "$2|$3" "${run[@]}" --seed "$4"
}

# A simulation takes one core, so several run at once, each with its rows in a folder of its own.
start_one() { # PROGRAM MECHANISM WORKLOAD SEED
	local folder=$scratch/run-$((++started))

	mkdir "$folder"
	{
		scratch=$folder simulate_one "$@"
		mv "$folder/rows.json" "$folder/finished.json"
	} &
	while (($(jobs -rp | wc -l) >= $(nproc))); do
		wait -n || true
	done
}

simulated() { # WORKLOAD...
	local program=$scratch/without-$((++builds)) workload seed

	build_without "$program"
	for workload; do
		for ((seed = 1; seed <= seeds; seed++)); do
			[[ ${has_baseline[$workload]-} ]] || simulate_one "$scratch/with" '' "$workload" "$seed"
			start_one "$program" "$(title)" "$workload" "$seed"
		done
		has_baseline[$workload]=yes
	done
}

real() { :; }
real_tail() { :; }

for_each_mechanism
wait
for ((i = 1; i <= started; i++)); do
	cat "$scratch/run-$i/finished.json" >>"$scratch/rows.json" # Missing, if the run failed.
done

table "The rate without a mechanism over the rate with it, and the same for latency: the median of
the seeds' ratios, and their range. With a rate under 1, the mechanism pays." <<'END'
. as $rows | groups(.case) | (first.case / "|") as [$mechanism, $workload] | select($mechanism != "")
| ([$rows[] | select(.case == "|" + $workload)] | median_round) as $with | median_round | {
	"taken away": $mechanism, $workload, "operations a second with it": ($with.ops_per_sec | count),
	"rate, without / with": (over($with) | ratio),
	"p99.9, without / with": (over($with; .p999_ns) | ratio)
}
END
publish
