#!/usr/bin/env bash
# Does the default policy follow a working set that moves? See docs/policies.md.
# shellcheck source=papers/lib/experiment.sh
source "$(dirname "$0")/../lib/experiment.sh"

cd "$papers/.."
generator=tests/replay/moving-set.awk
note_command awk -v move=MOVE -v order=ORDER -v size=SIZE -v passes=PASSES -v sets=SETS \
	-v beside=BESIDE -v seed=SEED -f $generator '>trace.txt'
note_command lfb-bench replay trace.txt --policy clock,adaptive --pool-pages FRAMES
note_command lfb-bench replay trace.txt --policy clock --pool-pages FRAMES_LESS_ONE

replay() { # CASE FRAMES NAME=VALUE...
	local setting settings=() options=(--partitions "${partitions:-1}" --output json)

	for setting in "${@:3}"; do
		settings+=(-v "$setting")
	done
	awk "${settings[@]}" -f $generator >"$scratch/trace.txt"
	{
		"$bench" replay "$scratch/trace.txt" --policy clock,adaptive --pool-pages "$2" "${options[@]}"
		"$bench" replay "$scratch/trace.txt" --policy clock --pool-pages $(($2 - 1)) "${options[@]}"
	} | jq --slurp 'add | [$ARGS.positional[] / "=" | {(.[0]): .[1]}] + [{
			frames: .[0].pool_pages, clock: .[0].misses, adaptive: .[1].misses,
			ratio: (.[1].misses / .[0].misses), control: (.[2].misses / .[0].misses)
		}] | [add]' --args "${@:3}" | keep_rows "$1"
}

while read -r frames size passes sets; do
	replay loops "$frames" move=jump order=loop "size=$size" "passes=$passes" "sets=$sets" seed=1
done <<'END'
1000 950 10 20
4096 3686 6 12
2000 1400 10 20
2000 1000 10 20
END

# Where the clock is lucky, or the bet is dear; see docs/policies.md.
replay losses 1306 move=overlap order=loop beside=nothing size=1292 passes=8 sets=12 seed=1
replay losses 879 move=slide order=loop beside=scan size=791 passes=8 sets=12 seed=1
replay losses 659 move=tenants order=sawtooth beside=hot size=634 passes=2 sets=12 seed=70134
replay losses 560 move=tenants order=sawtooth beside=hot size=559 passes=2 sets=12 seed=8448
replay losses 645 move=slide order=sawtooth beside=nothing size=643 passes=10 sets=12 seed=1
replay losses 1142 move=overlap order=loop beside=nothing size=1141 passes=10 sets=12 seed=1
replay losses 600 move=tenants order=loop beside=hot size=384 passes=8 sets=12 seed=1962418033
replay losses 478 move=tenants order=sawtooth beside=hot size=359 passes=2 sets=12 seed=933
replay losses 3600 move=overlap order=loop beside=nothing size=3597 passes=8 sets=12 seed=1
replay losses 363 move=drift order=loop beside=scan size=299 passes=10 sets=12 seed=1

# The lists' lengths share no factor, so the runs meet many of the combinations.
percents=(50 70 90 95 99) pass_counts=(2 3 4 5 6 8 10) besides=(nothing hot scan) run=0
moves=(jump slide overlap return alternate resize tenants drift)
orders=(loop sawtooth shuffle uniform skew)
for frames in $(full_or_quick '300 1500 7000 30000' 300); do
	for move in "${moves[@]}"; do
		for order in "${orders[@]}"; do
			for _ in $(full_or_quick '1 2' 1); do
				run=$((run + 1))
				replay families "$frames" "move=$move" "order=$order" sets=12 seed=$((1000 + run)) \
					size=$((frames * percents[(run + run / 10) % 5] / 100)) \
					"passes=${pass_counts[run % 7]}" "beside=${besides[run % 3]}"
			done
		done
	done
done

# The policy was not tuned on these. After a change to it, draw from a new seed.
lot=20270201
draw() { # BELOW
	lot=$((lot * 48271 % 2147483647)) drawn=$((lot % $1))
}
for ((run = 0; run < $(full_or_quick 320 8); run++)); do
	draw 2700 && frames=$((300 + drawn))
	draw $((frames / 2)) && size=$((frames - drawn))
	draw 7 && passes=${pass_counts[drawn]}
	draw 3 && beside=${besides[drawn]}
	replay "held back" "$frames" "move=${moves[run % 8]}" "order=${orders[run % 5]}" sets=12 \
		"seed=$lot" "size=$size" "passes=$passes" "beside=$beside"
done

# More of those, in a pool that is large enough for four partitions.
note_command lfb-bench replay trace.txt --policy clock,adaptive --pool-pages 4096 --partitions 4
for ((run = 0; run < $(full_or_quick 80 2); run++)); do
	draw 2048 && size=$((4096 - drawn))
	draw 7 && passes=${pass_counts[drawn]}
	draw 3 && beside=${besides[drawn]}
	partitions=4 replay partitions 4096 "move=${moves[run % 8]}" "order=${orders[run % 5]}" sets=12 \
		"seed=$lot" "size=$size" "passes=$passes" "beside=$beside"
done

summary='def summary: map(.ratio) | {
	runs: length, "geometric mean": (map(log) | add / length | exp | fixed(3)),
	worst: (max | fixed(3)), "over 1.03": map(select(. > 1.03)) | length,
	"over 1.15": map(select(. > 1.15)) | length
};'
table "A loop that jumps to new pages: misses." <<'END'
.[] | select(.case == "loops") | {frames, size, passes, sets, clock, adaptive, ratio: (.ratio | fixed(3))}
END
for by in move order frames; do
	table "\`adaptive\`'s misses over \`clock\`'s, in twelve sets, by $by." <<END
$summary map(select(.case == "families")) | (groups(.$by) | {$by: first.$by} + summary), {$by: "all"} + summary
END
done
table "The same for runs that were held back from tuning. The control is \`clock\` with one frame fewer." <<END
$summary (["held back", 1], ["partitions", 4]) as [\$case, \$partitions] | map(select(.case == \$case))
| {\$partitions} + ({policy: "adaptive"} + summary, {policy: "control"} + (map(.ratio = .control) | summary))
END
table "The worst of all those runs, and some that were picked for being hard." <<'END'
(map(select(.case != "loops" and .case != "losses")) | sort_by(-.ratio)[:8][]),
(.[] | select(.case == "losses")) | {
	picked: (if .case == "losses" then "yes" else "no" end), move, order, beside, frames, size, passes,
	seed, ratio: (.ratio | fixed(3)), control: (.control | fixed(3))
}
END
publish
