#!/usr/bin/env bash
# Did scaling make any work more than 5% slower, on 128 simulated cores? See papers/paper.md.
# shellcheck source=papers/lib/regressions.sh
source "$(dirname "$0")/../lib/regressions.sh"
build_commit $before bench/simulated/lfb-sim $before

race() { # CASE ARGUMENT...
	simulator=./$before simulate "$1" 2ms --threads 128 "${@:2}"
	simulate "$1" 2ms --threads 128 "${@:2}"
}
each_workload race

table "Operations a second on 128 cores. Each commit runs in its own simulator." <<END
groups(.case) | (last.ops_per_sec / first.ops_per_sec) as \$ratio | {
	workload: first.case, "$before": (first | speed), present: (last | speed),
	ratio: (\$ratio | times), "reaches 0.95x": (\$ratio >= 0.95 | verdict)
}
END
publish
