# shellcheck shell=bash disable=SC2034
# The workloads that mechanisms.sh names: how long a run is, and then its options.
declare -A real_workloads simulated_workloads

workload() { # KIND NAME DURATION WORKLOAD WRITE_SHARE POOL_MB DATA_MB OPTION...
	local -n list=$1_workloads

	list[$2]="$3 --workload $4 --write-share $5 --pool-size $6MB --data-size $7MB ${*:8}"
}

two=(--threads 2 --page-size 8KB --no-sync)
# Small pages make the headers and the table outgrow a core's cache, as a large pool's do.
small=(--threads 2 --page-size 512B --no-sync)
crowd=(--threads 128 --page-size 8KB --no-sync)
slow=(--threads 8 --page-size 8KB --no-sync --disk-latency 200us)
synced=(--page-size 8KB --disk-latency 200us)

workload real 'one page' 20ms hot 0 8 1 "${two[@]}"
workload real 'one page, 20% writes' 20ms hot 20% 8 1 "${two[@]}"
workload real 'one page, 20% writes, 128 threads' 100ms hot 20% 8 1 "${crowd[@]}"
workload real 'uniform hits, 1% writes' 40ms uniform 1% 16 8 "${two[@]}"
workload real 'uniform hits, 0.3% writes' 40ms uniform 0.3% 16 8 "${two[@]}"
workload real 'uniform hits, 10% writes' 40ms uniform 10% 16 8 "${two[@]}"
workload real 'uniform hits' 80ms uniform 0 32 28 "${small[@]}"
workload real 'dependent hits' 120ms uniform 0 32 28 "${small[@]}" --dependent
workload real 'uniform eviction' 60ms uniform 0 16 64 "${two[@]}"
workload real 'uniform eviction, small pages' 80ms uniform 0 16 64 "${small[@]}"
workload real 'uniform eviction, one thread' 60ms uniform 0 16 64 --threads 1 --page-size 8KB --no-sync
workload real 'nearly fitting, one thread' 60ms uniform 0 64 65 --threads 1 --page-size 8KB --no-sync
workload real 'zipf eviction' 60ms zipf 0 8 64 "${two[@]}"
workload real 'uniform eviction, 128 threads' 200ms uniform 0 16 64 "${crowd[@]}"
workload real 'half writes, slow disk' 150ms uniform 50% 4 16 "${slow[@]}"
workload real 'a scan beside a hot set' 60ms scan-mix 0 8 64 "${two[@]}"
workload real 'appends, slow disk' 100ms append 0 4 128 "${slow[@]}"
workload real 'B+tree puts, slow disk' 200ms btree 100% 2 8 --threads 8 "${synced[@]}"
workload real 'B+tree puts, slow disk, no reclaimer' 200ms btree 100% 2 8 --threads 1 "${synced[@]}" \
	--no-background-threads

# Pages are small to save the simulator's memory.
small=(--threads 128 --page-size 512B --no-sync)

workload simulated 'zipf hits' 400us zipf 0 8 7 "${small[@]}"
workload simulated 'zipf hits, 5% writes' 4ms zipf 5% 8 7 "${small[@]}"
workload simulated 'one page, only writes' 2ms hot 100% 8 1 "${small[@]}"
workload simulated 'uniform hits, 1% writes' 400us uniform 1% 8 7 "${small[@]}"
workload simulated 'uniform eviction' 1ms uniform 0 32 128 "${small[@]}"
workload simulated 'zipf eviction' 1ms zipf 0 32 256 "${small[@]}"
workload simulated 'uniform eviction, small pool' 2ms uniform 0 4 16 "${small[@]}"
workload simulated 'uniform eviction, 20% writes' 2ms uniform 20% 32 128 "${small[@]}"
workload simulated 'half writes, slow disk' 60ms uniform 50% 4 16 "${small[@]}" --disk-latency 200us
