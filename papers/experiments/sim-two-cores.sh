#!/usr/bin/env bash
# Does the simulator know what a second thread does on this machine? See docs/simulator.md.
# shellcheck source=papers/lib/experiment.sh
source "$(dirname "$0")/../lib/experiment.sh"
keep_files_in_memory
cd "$scratch"

note_command 'lfb-bench machine >mine.ini'
"$bench" machine >mine.ini

compare() { # CASE ARGUMENT...
	local work=("${@:2}" --threads "1,2" --write-share 0 --page-size 512B --pool-size "$(megabytes 64)")

	measure "$1" 11 300ms run "${work[@]}"
	simulate "$1" 40ms "${work[@]}" --machine mine.ini
}

compare "one page, pinned" --workload hot --data-size 1MB
compare "uniform hits" --workload uniform --data-size "$(megabytes 56)"
compare "zipf hits" --workload zipf --data-size "$(megabytes 56)"
compare "descent" --workload descent --data-size "$(megabytes 56)"
compare "uniform eviction" --workload uniform --data-size "$(megabytes 256)"

table "Operations a second: median (spread). The last ratio must be within a factor of 1.5 of 1." <<'END'
def rate($simulated; $threads): one(.simulated == $simulated and .threads == $threads);
def gain($simulated): rate($simulated; 1) as $one | rate($simulated; 2) | over($one);
groups(.case) | gain(true).ratio as $simulated | (gain(false) | map_values(. / $simulated)) as $error | {
	workload: first.case,
	"real, 1 thread": (rate(false; 1) | speed), "simulated, 1": (rate(true; 1) | speed),
	"real, 2 / 1": (gain(false) | ratio), "simulated, 2 / 1": (gain(true) | ratio),
	"real / simulated": ($error | ratio),
	reached: ($error | if .ratio > 1 then stays_under(1.5) else reaches(1 / 1.5) end)
}
END
printf '%s\n' 'The profile:' '' '```ini' "$(grep -v '^#' mine.ini)" '```' '' >>"$page"
publish
