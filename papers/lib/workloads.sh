# shellcheck shell=bash
# The workloads by which scaling is judged, on simulated cores.
# shellcheck source=papers/lib/experiment.sh
source "$(dirname "${BASH_SOURCE[0]}")/experiment.sh"
keep_files_in_memory

# The pool has 131,072 frames. Pages are small only to save the simulator's memory.
simulate_workloads() { # THREADS
	local reads=(--threads "$1" --page-size 512B --pool-size "$(megabytes 64)" --write-share 0)
	local fits=(--data-size "$(megabytes 56)") overflows=(--data-size "$(megabytes 512)")

	simulate "one page, viewed" 200us "${reads[@]}" --workload hot --data-size 1MB --access view
	simulate "one page, pinned" 400us "${reads[@]}" --workload hot --data-size 1MB
	simulate "uniform hits" 4ms "${reads[@]}" --workload uniform "${fits[@]}"
	simulate "zipf hits" 4ms "${reads[@]}" --workload zipf "${fits[@]}"
	simulate "descent" 4ms "${reads[@]}" --workload descent "${fits[@]}"
	simulate "uniform eviction" 4ms "${reads[@]}" --workload uniform "${overflows[@]}"
	simulate "zipf eviction" 4ms "${reads[@]}" --workload zipf "${overflows[@]}"
	simulate "zipf hits, 5% writes" 4ms "${reads[@]}" --workload zipf "${fits[@]}" --write-share 5%
	simulate "uniform eviction, 20% writes" 4ms "${reads[@]}" --workload uniform "${overflows[@]}" \
		--write-share 20%
}
