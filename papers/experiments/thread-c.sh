#!/usr/bin/env bash
# Does advising the kernel by access strategy help? See papers/appendix/thread-c.md.
# shellcheck source=papers/lib/experiment.sh
source "$(dirname "$0")/../lib/experiment.sh"

cold=(run --cold --kernel-readahead 'on,off' --threads 8 --pool-size 16MB)

# A short run on a large cold file stands for data larger than memory: it reads few pages twice.
measure "large file" 7 300ms "${cold[@]}" --workload select-only,scan,scan-mix \
	--data-size "$(megabytes 1024)"
measure "small file" 7 500ms "${cold[@]}" --workload select-only --data-size 64MB

table "Eight threads, from a cold kernel cache. Operations a second: median (spread)." <<'END'
groups([.case, .workload]) | one(.kernel_readahead) as $on | one(.kernel_readahead | not) | {
	workload, file: (.data_pages * .page_size | bytes), "read-ahead on": ($on | speed), off: speed,
	"off / on": (over($on) | ratio)
}
END
plot "Kernel read-ahead, from a cold start" "" "throughput, over that with read-ahead on" \
	"set format y '%gx'" <<'END'
groups([.case, .workload]) | one(.kernel_readahead).ops_per_sec as $on | .[]
| point(if .kernel_readahead then "on" else "off" end; "\(.workload), \(.case)"; "ops_per_sec")
| (.y, .low, .high) /= $on
END
publish
