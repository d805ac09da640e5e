#!/usr/bin/env bash
# lfbuf's queue beside Concurrency Kit's and a mutex. See papers/appendix/freelists.md.
# shellcheck source=papers/lib/experiment.sh
source "$(dirname "$0")/../lib/experiment.sh"

measure "" 7 100ms freelist --threads 2,8,32,128

table "Values popped and pushed back a second: median (spread)." <<'END'
groups(.threads) | {threads: first.threads} + columns(.queue; speed)
END
table "Each over the mutex." <<'END'
groups(.threads) | one(.queue == "mutex") as $mutex | {threads: first.threads}
	+ (map(select(.queue != "mutex")) | columns(.queue; over($mutex) | ratio))
END
table "Faults, over all runs. No queue was ever empty." <<'END'
groups(.queue) | {queue: first.queue, "false empties": (map(.rounds[].false_empties) | add),
	lost: (map(.rounds[].lost) | add), doubled: (map(.rounds[].doubled) | add)}
END
plot "One queue, all threads popping and pushing" threads "values a second" \
	<<<'.[] | point(.queue; .threads; "ops_per_sec")'
publish
