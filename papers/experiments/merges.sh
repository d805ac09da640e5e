#!/usr/bin/env bash
# One worker reads or writes several files in turn. See docs/benchmark.md.
# shellcheck source=papers/lib/experiment.sh
source "$(dirname "$0")/../lib/experiment.sh"

# So short a duration makes each round one pass, over four times the pool.
merge=(merge '--direct=off,on' --pool-size "$(megabytes 32)" --data-size "$(megabytes 128)")
measure read 7 1ms "${merge[@]}" --access pin,stream,bulk-stream --files 2,8,32,64
measure write 7 1ms "${merge[@]}" --access overwrite,bulk-overwrite --files 1,64

table "A merge in $(query first.pool_pages) frames. Time for a page: median (spread). Reads are those of the worst pass." <<'END'
map(select(.case == "read")) | groups([.direct, .files]) as [$pin, $plain, $bulk]
| {files: $pin.files, "I/O": (if $pin.direct then "direct" else "buffered" end)}
+ ([$pin, $plain, $bulk] | columns(.access; with_spread(.page_ns | time)))
+ ([$plain, $bulk] | columns("\(.access) / pin"; over($pin; .page_ns) | ratio)
	+ columns("reads a page, \(.access)"; [.rounds[].reads_per_page] | max | fixed(3))
	+ {"at most 1.05": (all(.rounds[].reads_per_page <= 1.05) | verdict)})
END
table "Overwriting files in turn, with the final checkpoint. Time for a page: median (spread)." <<'END'
map(select(.case == "write")) | groups([.direct, .files])
| {files: first.files, "I/O": (if first.direct then "direct" else "buffered" end)}
+ columns(.access; with_spread(.page_ns | time))
+ {"bulk / plain": (first as $plain | last | over($plain; .page_ns) | ratio)}
+ columns("writes a page, \(.access)"; [.rounds[].writes_per_page] | max | fixed(3))
END
publish
