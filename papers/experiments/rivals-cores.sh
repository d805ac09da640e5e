#!/usr/bin/env bash
# lfbuf beside RocksDB's caches, from one thread to one for each core. See papers/rivals.md.
# shellcheck source=papers/lib/experiment.sh
source "$(dirname "$0")/../lib/experiment.sh"
keep_files_in_memory
give_all_huge_pages

threads=$(nproc)
while ((${threads%%,*} > 1)); do
	threads=$(((${threads%%,*} + 3) / 4)),$threads
done
race=(run --engine 'lfbuf,rocksdb-hcc,rocksdb-lru' --threads "$threads" --write-share 0)

measure hits 3 200ms "${race[@]}" --workload uniform,zipf --pool-size "$(megabytes 1024)" \
	--data-size "$(megabytes 896)"
measure page 3 200ms "${race[@]}" --workload hot --access pin,view --pool-size "$(megabytes 1024)" \
	--data-size 1MB
measure eviction 11 150ms "${race[@]}" --workload uniform,zipf --pool-size "$(megabytes 256)" \
	--data-size "$(megabytes 2048)"

table "Operations a second: median (spread). The ratio is to the faster rival." <<'END'
groups([.case, .workload]) | [groups(.threads) | races] | groups(.title)[]
| {workload: .title, threads, lfbuf: speed} + (.rivals | columns(.engine; speed))
	+ {ratio: (.vs_best_rival | times)}
END
plot "lfbuf and RocksDB" threads "operations a second" <<'END'
groups([.case, .workload, .threads]) | races | .title as $panel
| (., .rivals[]) | point(.engine; .threads; "ops_per_sec") + {$panel}
END
publish
