# shellcheck shell=bash
# What the tests of lfb-sim share. It takes the place of lfb-bench in the helpers for that.

# shellcheck source=tests/cli/run.bash
source "$BATS_TEST_DIRNAME/../cli/run.bash"
export LFB_BENCH=$LFB_SIM

# A short simulation in which the data fits, saved in rows.json. Later options override these.
simulate() { # COMMAND OPTION...
	"$LFB_BENCH" "$1" --threads 8 --page-size 512B --data-size 4MB --pool-size 8MB \
		--write-share 0 --duration 100us --output json "${@:2}" >rows.json
}
