#!/usr/bin/env bats
# The simulator finds what false_sharing.c and blocking.c plant.
# shellcheck disable=SC2154

load sim

planted() { # COMMAND
	LFB_BENCH=$LFB_SIM_PLANTED simulate "$1" --write-share 100%
}

@test "false sharing is the top line, with its variable and its line of source" {
	local line

	line=$(grep -n 'The planted line' "$BATS_TEST_DIRNAME/false_sharing.c" | cut -d: -f1)
	planted lines
	rows ".[0] | .rank == 1 and .line_share > 0.1 and (.line | contains(\"update_counts\"))
		and (.source | contains(\"false_sharing.c:$line \"))"
}

@test "padding takes it off the list, and the rate rises" {
	PADDED=yes planted lines
	rows 'all(.line | contains("update_counts") | not)'
	PADDED=yes planted run
	mv rows.json padded.json
	planted run
	rows ".[0] | (.hot_line | contains(\"update_counts\"))
		and 1.1 * .ops_per_sec < $("$JQ" '.[0].ops_per_sec' padded.json)"
}

@test "the build's check names each blocking call that is not modelled" {
	run -1 "$BATS_TEST_DIRNAME/../../sim/check-calls" stamp "$MODELLED_CALLS" "$BLOCKING_ARCHIVE"
	echo "$output"
	[[ ${#lines[@]} == 2 && ! -e stamp ]]
	[[ $output == *'blocking.c: calls sem_wait()'* && $output == *'blocking.c: calls pause()'* ]]
}

@test "it passes them once they are" {
	"$BATS_TEST_DIRNAME/../../sim/check-calls" stamp "$MODELLED_CALLS,sem_wait,pause" \
		"$BLOCKING_ARCHIVE"
	[[ -e stamp ]]
}
