#!/usr/bin/env bash
# Does a larger pool slow a commit? See papers/appendix/thread-d.md.
# shellcheck source=papers/lib/experiment.sh
source "$(dirname "$0")/../lib/experiment.sh"

# In memory and without syncs, since a file system's own work would hide a scan of the pool.
TMPDIR=/dev/shm measure sizes 7 20ms calls --call scan-checkpoint,checkpoint,close,truncate \
	--no-sync --pool-size "$(full_or_quick 8MB,64MB,1GB 512KB,4MB,64MB)"
commands[0]="TMPDIR=/dev/shm ${commands[0]}"
on_disk=(calls --call checkpoint --pool-size 8MB --repeat 1 --duration "$(full_or_quick 50ms 1ms)")
for ((round = $(full_or_quick 7 1); round > 0; round--)); do
	record synced "${on_disk[@]}"
	record unsynced "${on_disk[@]}" --no-sync
done

table "One dirty page in a full pool, by the pool's frames. Time for a call: median (spread)." <<'END'
map(select(.case == "sizes")) | groups(.call) | (first as $smallest | last | over($smallest; .mean_ns)) as $growth
| {call: first.call} + columns("\(.pool_pages) frames"; with_spread(.mean_ns | time)) + {
	"largest / smallest": ($growth | ratio), "under 2x": ($growth | stays_under(2)),
	"frames visited in the largest": (last.frames_visited | round)
}
END
table "A checkpoint of one page on the disk: median (spread)." <<'END'
map(select(.case != "sizes")) | [groups(.case) | median_round("mean_ns")] | {
	"with a sync": (first | with_spread(.mean_ns | time)),
	without: (last | with_spread(.mean_ns | time)),
	ratio: (last as $without | first | over($without; .mean_ns) | ratio)
}
END
plot "One dirty page in a full pool" frames "seconds for a call" "set logscale y; set yrange [*:*]" <<'END'
.[] | select(.case == "sizes") | point(.call; .pool_pages; "mean_ns") | (.y, .low, .high) /= 1e9
END
publish
