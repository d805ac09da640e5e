#!/usr/bin/env bats
# The pool's targets on 128 simulated cores in two nodes, with default options.

load sim

# 131,072 frames.
on_128_cores() { # WORKLOAD DATA_SIZE OPTION...
	"$LFB_SIM" run --threads 128 --page-size 512B --pool-size 64MB --write-share 0 \
		--workload "$1" --data-size "$2" --output json "${@:3}" >rows.json
}

scales() { # As on_128_cores.
	on_128_cores "$@"
	rows 'length == 1 and (.[0] | .nodes == 2 and .efficiency >= 0.75)'
}

@test "views of one page scale" {
	scales hot 1MB --access view --duration 200us
}

@test "pins of one page scale" {
	scales hot 1MB --duration 400us
}

@test "uniform hits scale" {
	scales uniform 56MB
}

@test "zipf hits scale" {
	scales zipf 56MB
}

@test "descents scale" {
	scales descent 56MB
}

@test "lookups in the example's B+tree scale" {
	scales btree 56MB
	rows '.[0].misses == 0'
}

@test "uniform eviction scales, and freelists serve it" {
	scales uniform 512MB
	rows '.[0] | .buffers_alloc > 100000 and .freelist_allocs >= 0.9 * .buffers_alloc'
}

@test "zipf eviction scales" {
	scales zipf 512MB
}

# The floor is twice the rate of a pool with no slots and no line for a latch.
@test "zipf with 5% of the operations writing does not collapse" {
	on_128_cores zipf 56MB --write-share 5%
	rows '.[0] | .updates > 0 and .ops_per_sec >= 3.8e6'
}

# Writers that only retry a lost CAS are left with a tenth of the rate, or less.
@test "writers of a few hot pages keep half the rate that 16 cores have" {
	on_128_cores hot 1MB --write-share 100% --threads 16,128 --duration 2ms
	rows 'map(.threads) == [16, 128] and .[1].ops_per_sec >= 0.5 * .[0].ops_per_sec'
	"$LFB_SIM" run --threads 16,128 --workload tpcb --pool-size 64MB --data-size 256MB \
		--duration 2ms --output json >rows.json
	rows 'map(.threads) == [16, 128] and .[1].ops_per_sec >= 0.5 * .[0].ops_per_sec'
}

# These have too few partitions for their cores. Retries at a queue's head would leave them under 2%.
@test "eviction in a small pool does not collapse" {
	on_128_cores uniform 16MB --pool-size 4MB --duration 2ms --partitions 2
	rows '.[0] | .partitions == 2 and .efficiency >= 0.07'
	on_128_cores uniform 8MB --pool-size 2MB --duration 2ms --partitions 2 --policy clock
	rows '.[0] | .partitions == 2 and .efficiency >= 0.3'
}

@test "by default it has more partitions, and scales further" {
	on_128_cores uniform 16MB --pool-size 4MB --duration 2ms
	rows '.[0] | .partitions == 8 and .efficiency >= 0.35'
}
