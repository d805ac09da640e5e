#!/usr/bin/env bash
# How replay's time and memory grow with a trace. See docs/replay.md.
# shellcheck source=papers/lib/experiment.sh
source "$(dirname "$0")/../lib/experiment.sh"

# Each copy of the capture uses the same files, or files of its own.
replay_copies() { # COPIES same|new
	local copy trace=$scratch/trace.csv.zst

	{
		echo file,block,op
		for ((copy = 1; copy <= $1; copy++)); do
			zstd -dc "$papers/traces/pg-update20.csv.zst" |
				awk -v prefix="$([[ $2 == same ]] || echo $((100 + copy)))" \
					-v rows="$(full_or_quick 0 1000)" \
					'NR > 1 && (!rows || NR <= rows) { print prefix $0 }'
		done
	} | zstd -1 >"$trace"
	command time -o "$scratch/usage" -f '{"user": %U, "system": %S, "peak_kib": %M}' \
		"$bench" replay "$trace" --pool-pages 4096 --output json >"$scratch/run.json"
	jq --slurpfile usage "$scratch/usage" 'map(. + $usage[0])' "$scratch/run.json" |
		keep_rows "$1 x, $2 files"
}

note_command lfb-bench replay COPIES.csv.zst --pool-pages 4096
replay_copies 1 same
replay_copies 10 same
replay_copies 10 new

table "Copies of \`pg-update20\`, read and played once. The time includes that of zstd." <<'END'
.[] | {
	copies: .case, requests, "distinct pages": .distinct_pages,
	"CPU seconds": ((.user + .system) * 10 | round / 10),
	"ns a request": ((.user + .system) * 1e9 / .requests | round),
	"peak memory": (.peak_kib * 1024 | bytes)
}
END
publish
