#!/usr/bin/env bash
# Did scaling make any work more than 5% slower? See papers/paper.md.
# shellcheck source=papers/lib/regressions.sh
source "$(dirname "$0")/../lib/regressions.sh"
build_commit $before bench/lfb-bench $before
cp "$bench" present

race() { # CASE ARGUMENT...
	record "$1" compare ./$before ./present --threads "$(full_or_quick 1,2,128 1)" "${@:2}" \
		--error-rate 15% --repeat "$(full_or_quick 25 6)" --duration "$(full_or_quick 60ms 1ms)"
}
each_workload race

table "Speed over that of $before, by threads: the median ratio with its 95% interval." <<'END'
groups(.case) | {workload: first.case} + columns(.threads; ratio)
	+ {"all reach 0.95x": ({
		ratio: (map(.ratio) | min), ratio_ci_low: (map(.ratio_ci_low) | min),
		ratio_ci_high: (map(.ratio_ci_high) | min)
	} | reaches(0.95))}
END
publish
