#!/usr/bin/env bash
# Each policy's misses over the clock's, on real traces. See docs/policies.md.
# PUBLIC_TRACES names a folder of those that papers/traces/README.md lists.
# shellcheck source=papers/lib/experiment.sh
source "$(dirname "$0")/../lib/experiment.sh"

if [[ -z ${PUBLIC_TRACES-} ]]; then
	echo "$name: skipped, since PUBLIC_TRACES names no folder; see papers/traces/README.md" >&2
	exit 0
fi
public=$(realpath -e "$PUBLIC_TRACES")
cd "$papers/.."
build_commit 3fa9eb8 bench/lfb-bench 3fa9eb8

unpack() {
	case $1 in
	*.zst) zstd -dc "$1" ;;
	*.gz) gzip -dc "$1" ;;
	*) cat "$1" ;;
	esac
}

# Unpacks a public trace into the scratch folder, under its published name.
fetch() { # NAME SHA256
	local file

	for file in "$public"/{,*-}"$1"{,.zst,.gz}; do
		[[ -f $file ]] || continue
		unpack "$file" >"$scratch/$1"
		[[ $(sha256sum <"$scratch/$1") == "$2 "* ]] && return
		echo "$0: $file does not have the checksum in papers/traces/public.txt" >&2
		exit 1
	done
	echo "$0: $public has no $1; see papers/traces/README.md" >&2
	exit 1
}

# As a machine with 128 cores on two nodes would divide the pool.
partitions_for() { # FRAMES
	local each_node=$(($1 < 16384 ? $1 / 2048 : 8))

	echo $((each_node ? 2 * each_node : 1))
}

# The default policy at 3fa9eb8, which heeded neither moves nor writes; and today's in partitions.
replay_variants() { # FILE SIZES
	local size arguments=(replay "$1" --output json --policy adaptive --pool-pages)

	note_command lfb-bench replay TRACE --policy adaptive --pool-pages FRAMES --partitions PARTITIONS
	"$scratch/3fa9eb8" "${arguments[@]}" "$2" | keep_rows 3fa9eb8
	for size in ${2//,/ }; do
		"$bench" "${arguments[@]}" "$size" --partitions "$(partitions_for "$size")" | keep_rows divided
	done
}

# Besides the listed sizes, it tries two thirds and five thirds of each.
replay() { # FILE SIZES
	local size other others='' policies
	local arguments=(replay "$1" --output json --pool-pages)

	policies=$(full_or_quick belady,adaptive,lru2,lru,fifo adaptive)
	for size in ${2//,/ }; do
		for other in $((size * 2 / 3)) $((size * 5 / 3)); do
			[[ ,$2$others, == *,$other,* ]] || others+=,$other
		done
	done
	note_command lfb-bench replay "${1#"$scratch/"}" --policy "clock,$policies" --pool-pages "$2"
	"$bench" "${arguments[@]}" "$2" --policy "clock,$policies" | keep_rows listed
	replay_variants "$1" "$2"
	[[ -n ${PAPERS_QUICK-} ]] ||
		"$bench" "${arguments[@]}" "${others#,}" --policy clock,adaptive | keep_rows others
}

while read -r trace sizes checksum; do
	fetch "$trace" "$checksum"
	replay "$scratch/$trace" "$sizes"
done < <(grep -v '^#' papers/traces/public.txt)
replay tests/replay/pg-select.csv.zst 1024,4096,16384
replay papers/traces/pg-tpcb.csv.zst 1024,4096,16384
replay papers/traces/pg-update20.csv.zst 512,2048,4096

# shellcheck disable=SC2016 # The variables are jq's.
definitions='
def short: sub(".*/"; "") | sub("[.].*"; "");
def compared: [map(select(.case == "listed" or .case == "others")) | groups([.case, .trace, .pool_pages]) | one(.policy == "clock") as $clock
	| .[] | select(.policy != "clock")
	| . + {$clock, ratio: (.misses / $clock.misses), trace: (.trace | short)}];
def mean: map(.ratio | log) | add / length | exp | fixed(3);
def over_clock(f): f as $own | (.clock | f) as $its
	| "\($own) (\(share($own; $its) | if . then fixed(3) else "-" end))";'
table "Misses over \`clock\`'s: geometric means at the listed sizes, and at 2/3 and 5/3 of them." <<END
$definitions compared | groups([.case, .policy]) | {
	sizes: first.case, policy: first.policy, runs: length, "all traces": mean,
	"PostgreSQL's": (map(select(.trace | startswith("pg-"))) | mean),
	"worst run": (map(.ratio) | max | fixed(3))
}
END
table "\`adaptive\`'s misses over \`clock\`'s, at each size." <<END
$definitions compared | map(select(.policy == "adaptive")) | groups(.trace) | {
	trace: first.trace,
	"frames: ratio": (sort_by(.pool_pages) | map("\(.pool_pages): \(.ratio | fixed(3))") | join(", "))
}
END
table "\`adaptive\`'s misses over those at 3fa9eb8, in one partition and in those of 128 cores: geometric mean (worst size)." <<END
$definitions [map(select(.case != "others" and .policy == "adaptive")) | groups([(.trace | short), .pool_pages])
	| one(.case == "3fa9eb8").misses as \$old | .[] | . + {ratio: (.misses / \$old), trace: (.trace | short)}]
| def figure(\$case): map(select(.case == \$case)) | "\(mean) (\(map(.ratio) | max | fixed(3)))";
def line(\$name): {trace: \$name, "one partition": figure("listed"), "those of 128 cores": figure("divided")};
(groups(.trace) | line(first.trace)), line("all")
END
table "\`adaptive\` on the traces that write, with its share of \`clock\`'s count." <<END
$definitions compared | map(select(.policy == "adaptive" and (.trace | test("tpcb|update"))))
| sort_by(.trace, .pool_pages)[] | {
	trace, frames: .pool_pages, misses: over_clock(.misses), "pages written": over_clock(.writes),
	"log flushes": over_clock(.log_flushes)
}
END
publish
