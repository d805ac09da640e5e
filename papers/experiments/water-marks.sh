#!/usr/bin/env bash
# Fixed against adaptive water marks. See papers/appendix/thread-b.md.
# shellcheck source=papers/lib/experiment.sh
source "$(dirname "$0")/../lib/experiment.sh"

# 8:40 is bgreclaimer's rule for this pool. The others keep the adaptive marks' proportion.
common=(run --marks "adaptive,8:40,27:40,107:160,427:640,1707:2560" --no-sync --threads 1 --pool-size 64MB)
measure "" 7 150ms "${common[@]}" --workload uniform,zipf --write-share 0,20% \
	--data-size "$(full_or_quick 256MB 96MB)"
measure ", nearly fitting" 7 150ms "${common[@]}" --workload uniform --write-share 0 --data-size 65MB

table "One worker and 8,192 frames. Operations a second: median (spread)." <<'END'
groups([.workload, .case, .write_share]) | first as $adaptive
| .[] | {workload: (.workload + .case), updates: (.write_share | percent), marks, "high mark at the end": .high_mark,
	"operations a second": speed, "over adaptive": (if .marks == "adaptive" then null else over($adaptive) | ratio end),
	swept: (swept_share | percent),
	touched: (touched_share | percent), misses: (.miss_ratio | percent)}
END
plot "The two failures of a freelist" "high mark (*: low mark a fifth of it)" "share" "set format y '%g%%'" <<'END'
.[] | {panel: "\(.workload)\(.case), \(.write_share * 100)% updates", x: (.marks | split(":")[-1] + if startswith("8:") then "*" else "" end)}
	+ ({series: "a worker swept", y: swept_share}, {series: "found touched", y: touched_share})
	| .y |= (. // 0) * 100
END
publish
