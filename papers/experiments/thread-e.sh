#!/usr/bin/env bash
# What asking the kernel for a file's length costs. See papers/appendix/thread-e.md.
# shellcheck source=papers/lib/experiment.sh
source "$(dirname "$0")/../lib/experiment.sh"

measure "" 9 50ms calls --call length,lseek,fstat,pin,lseek-pin --pool-size 8MB

table "One thread. Time for a call: median (spread)." <<'END'
one(.call == "pin") as $hit
| .[] | {call, time: with_spread(.mean_ns | time), "in hits": (if .call == "pin" then null else over($hit; .mean_ns) | ratio end)}
END
plot "A file's length, and a hit" "" "nanoseconds for a call" "unset key; set format y '%g'" \
	<<<'.[] | point(""; .call; "mean_ns")'
publish
