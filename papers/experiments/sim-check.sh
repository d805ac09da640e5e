#!/usr/bin/env bash
# The simulator's error against loops that others measured on large machines. See docs/simulator.md.
# shellcheck source=papers/lib/experiment.sh
source "$(dirname "$0")/../lib/experiment.sh"

note_command lfb-sim check
"$simulator" check --output json | jq 'map(.simulated = true)' | keep_rows ""

table "The simulated rate over the published one: the least and the greatest of each loop's points." <<'END'
groups([.machine, .loop, .source, .fitted]) | {
	profile: first.machine, loop: first.loop, role: (if first.fitted then "fitted" else "check" end),
	threads: range_of(.threads; tostring), "simulated / published": range_of(.ratio; fixed(2)),
	source: first.source
}
END
publish
