# shellcheck shell=bash
# Work that slots, partitions and the fair latch might have made slower.
# shellcheck source=papers/lib/experiment.sh
source "$(dirname "${BASH_SOURCE[0]}")/experiment.sh"
cd "$scratch" || exit
keep_files_in_memory

# The last commit without them.
# shellcheck disable=SC2034 # The experiments use it.
before=3b2d605

# Calls COMMAND CASE ARGUMENT... for each workload.
each_workload() { # COMMAND
	local pool=(--pool-size 64MB) share
	local fits=("${pool[@]}" --data-size 56MB) overflows=("${pool[@]}" --data-size 256MB)

	for share in 0.1% 1% 20%; do
		"$1" "one page, $share writes" "${pool[@]}" --workload hot --data-size 1MB --write-share $share
	done
	"$1" "zipf hits, 3% writes" "${fits[@]}" --workload zipf --write-share 3%
	for share in 1% 20% 100%; do
		"$1" "uniform hits, $share writes" "${fits[@]}" --workload uniform --write-share $share
	done
	# Each page is hit often enough to earn a bias, and is then evicted.
	"$1" "hot, then cold: 1 read in 65 misses" "${pool[@]}" --data-size 65MB --workload uniform --write-share 0
	"$1" "hot, then cold: 1 read in 9 misses" "${pool[@]}" --data-size 72MB --workload uniform --write-share 0
	"$1" "uniform eviction" "${overflows[@]}" --workload uniform --write-share 0
	"$1" "uniform eviction, 20% writes" "${overflows[@]}" --workload uniform --write-share 20%
	"$1" tpcb "${overflows[@]}" --workload tpcb
	"$1" scan-mix "${overflows[@]}" --workload scan-mix
}
