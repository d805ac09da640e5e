#!/usr/bin/env bash
# Does the simulator know what more threads do on this machine? See docs/simulator.md.
# shellcheck source=papers/lib/experiment.sh
source "$(dirname "$0")/../lib/experiment.sh"
keep_files_in_memory
cd "$scratch"

note_command 'lfb-bench machine >mine.ini'
"$bench" machine >mine.ini

threads=$(($(nproc) > 2 ? $(nproc) : 2))
while ((${threads%%,*} > 1)); do
	threads=$((${threads%%,*} / 2)),$threads
done

compare() { # CASE ARGUMENT...
	local work=(--write-share 0 "${@:2}" --threads "$threads" --page-size 512B --pool-size "$(megabytes 64)")

	measure "$1" 9 200ms run "${work[@]}"
	simulate "$1" 10ms "${work[@]}" --machine mine.ini
}

compare "one page, pinned" --workload hot --data-size 1MB
compare "uniform hits" --workload uniform --data-size "$(megabytes 56)"
compare "zipf hits" --workload zipf --data-size "$(megabytes 56)"
compare "descent" --workload descent --data-size "$(megabytes 56)"
compare "uniform eviction" --workload uniform --data-size "$(megabytes 256)"
compare "zipf eviction" --workload zipf --data-size "$(megabytes 256)"
compare "zipf hits, 5% writes" --workload zipf --data-size "$(megabytes 56)" --write-share 5%
compare "uniform eviction, 20% writes" --workload uniform --data-size "$(megabytes 256)" --write-share 20%

table "Operations a second: median (spread), and the gain over one thread. The gains must agree within a factor of 1.5." <<'END'
def rate($simulated; $threads): one(.simulated == $simulated and .threads == $threads);
def gain($simulated; $threads): rate($simulated; 1) as $one | rate($simulated; $threads) | over($one);
groups(.case) | (map(.threads) | unique[]) as $threads
| {workload: first.case, $threads, real: (rate(false; $threads) | speed), simulated: (rate(true; $threads) | speed)}
+ if $threads == 1 then {"real gain": null, "simulated gain": null, "real / simulated": null, reached: null} else
	gain(true; $threads).ratio as $simulated | gain(false; $threads) as $real
	| ($real | map_values(. / $simulated)) as $error | {
		"real gain": ($real | ratio), "simulated gain": ($simulated | times),
		"real / simulated": ($error | ratio),
		reached: ($error | if .ratio > 1 then stays_under(1.5) else reaches(1 / 1.5) end)
	} end
END
printf '%s\n' 'The profile:' '' '```ini' "$(grep -v '^#' mine.ini)" '```' '' >>"$page"
publish
