#!/usr/bin/env bats
# The historical designs. A run fails unless its file ends up holding every update.

load run

historical=locked-sweep,bgwriter,bgreclaimer,atomic-sweep

@test "each design evicts, loses no update, and says where its frames came from" {
	measure_scratch --reclaim "$historical" --threads 1,16 --write-share 50% --policy clock,adaptive \
		--checkpoint-interval 0,5ms --no-sync
	rows 'length == 32 and all(.updates > 1000 and .evictions > 2000 and .writes > 500)'
	# Threads that race to load one page leave empty frames, which come from neither.
	rows 'map(select(.threads == 1))
		| all(.buffers_alloc == .freelist_allocs + .buffers_backend_clocksweep)'
	rows 'map(select(.reclaim | endswith("-sweep")))
		| all(.freelist_allocs == 0 and .buffers_touched_freelist == 0)'
}

@test "left to itself, one thread misses the same pages in every design" {
	measure_scratch --reclaim "partitioned,$historical" --threads 1 --no-background-threads
	rows 'length == 5 and all(.policy == "clock") and (map(.misses) | unique | length == 1)'
}

# The workers sleep on the disk, which gives the background threads their turn.
@test "background threads write, and fill the freelists of the designs that have one" {
	measure_scratch --reclaim "$historical" --pool-size 2MB --threads 1 --requests 1000 \
		--write-share 50% --disk-latency 200us
	rows 'all(.writes > .writes_by_worker and .background_cpu_ns > 0)'
	rows 'map(select(.freelist_allocs > 0).reclaim) == ["bgwriter", "bgreclaimer"]'
}

@test "on the simulated disk no update is lost, appended or in place" {
	measure_scratch --workload uniform,append --threads 8 --write-share 50% --disk-latency 50us
	rows 'length == 2 and all(.writes > 300)'
}

@test "bgreclaimer's marks are 0.5% of the pool and a fifth of that, unless given" {
	measure_scratch --reclaim bgreclaimer --pool-size 32MB --marks adaptive,7:30
	rows 'map([.low_mark, .high_mark]) == [[4, 20], [7, 30]]'
	rows 'all(.buffers_touched_freelist == 0 and .buffers_backend_clocksweep == 0)'
}

@test "each design bears more threads than frames" {
	measure_scratch --reclaim "$historical" --pool-size 128KB --threads 32 --partitions 4
	rows 'length == 4 and all(.requests == 4000)'
}
