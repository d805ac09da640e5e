# shellcheck shell=bash
# What every experiment sources. An experiment measures, then makes tables and a plot of the rows.
# Its files appear only once it has succeeded.
set -euo pipefail
export LC_ALL=C

if (($# != 2)); then
	echo "usage: $0 BUILD_DIRECTORY OUTPUT_DIRECTORY" >&2
	exit 2
fi
build=$(realpath -m "$1")
bench=$build/bench/lfb-bench
if [[ ! -x $bench ]]; then
	echo "$0: $bench is missing; build it first" >&2
	exit 1
fi
simulator=$build/bench/simulated/lfb-sim
mkdir -p "$2"
output=$(realpath "$2")
name=$(basename "$0" .sh)
papers=$(realpath "$(dirname "$0")/..")
# shellcheck source=papers/lib/code.sh
source "$papers/lib/code.sh"
commit=$(git --git-dir="$papers/../.git" rev-parse --short=12 HEAD 2>/dev/null) || commit=
scratch=$(mktemp -d -p "${TMPDIR:-/var/tmp}")
trap 'rm -rf "$scratch"' EXIT
mkdir "$scratch/results"
page=$scratch/results/$name.md
commands=()
plotted_on="$(nproc) cores"

# Prints the first argument, or in a smoke test the second.
full_or_quick() {
	if [[ -z ${PAPERS_QUICK-} ]]; then echo "$1"; else echo "$2"; fi
}

# A size that a smoke test may shrink.
megabytes() {
	full_or_quick "$1MB" "$(($1 / 16))MB"
}

# Keeps the array of rows on standard input, each with the field "case".
keep_rows() { # CASE
	jq --arg case "$1" '.[] | .case = $case' >>"$scratch/rows.json"
}

note_command() {
	[[ $'\n'$(printf '%s\n' "${commands[@]}")$'\n' == *$'\n'"$*"$'\n'* ]] || commands+=("$*")
}

# For experiments on a file in the kernel's cache: from tmpfs, no kernel reclaims it in mid-run.
keep_files_in_memory() {
	export TMPDIR=/dev/shm
	note_command export TMPDIR=/dev/shm
}

configure_without_rivals() { # BUILD_DIRECTORY SOURCE_DIRECTORY [OPTION...]
	local said

	said=$(meson setup "$@" -Dtests=disabled -Dsqlite=disabled -Drocksdb=disabled -Dbdb=disabled) && return
	grep ERROR <<<"$said" >&2
	return 1
}

# Builds one program of an earlier commit, and moves it into the scratch folder.
build_commit() { # COMMIT TARGET NAME
	local tree=$scratch/tree

	mkdir "$tree"
	git -C "$papers/.." archive "$1" | tar -C "$tree" -x
	configure_without_rivals "$tree/build" "$tree"
	ninja --quiet -C "$tree/build" "$2" >/dev/null
	mv "$tree/build/$2" "$scratch/$3"
	rm -rf "$tree"
}

# Runs lfb-bench and keeps its rows.
record() { # CASE ARGUMENT...
	note_command lfb-bench "${@:2}"
	"$bench" "${@:2}" --output json | keep_rows "$1"
}

# The same, in interleaved rounds.
measure() { # CASE ROUNDS DURATION ARGUMENT...
	local arguments=("${@:4}" --repeat "$(full_or_quick "$2" 1)" --duration "$(full_or_quick "$3" 10ms)")

	note_command lfb-bench "${arguments[@]}" --each-round
	"$bench" "${arguments[@]}" --each-round --output json |
		jq -L "$papers/lib" 'include "rounds"; median_rounds' | keep_rows "$1"
}

# Has fio read the file "data". Keeps a row like lfb-bench's, in which an operation is the read of a page.
measure_fio() { # CASE OPTION...
	note_command fio --name=read --filename=data "${@:2}"
	fio --name=read --filename=data "${@:2}" --output-format=json |
		jq '[{engine: "fio", engine_version: ."fio version", miss_ratio: 1,
			ops_per_sec: (.jobs[0].read.bw_bytes / 8192)}]' | keep_rows "$1"
}

# Runs lfb-sim and keeps its rows. Virtual time is exact, so one round is enough.
simulate() { # CASE DURATION_OR_REQUESTS ARGUMENT...
	local arguments=(run "${@:3}" --duration "$(full_or_quick "$2" 20us)")

	[[ $2 == *s ]] || arguments=(run "${@:3}" --requests "$(full_or_quick "$2" 1000)")
	note_command lfb-sim "${arguments[@]}"
	"$simulator" "${arguments[@]}" --output json | keep_rows "$1"
	plotted_on=simulated
}

# Applies a jq program to the array of all rows so far.
query() { # PROGRAM [JQ_OPTION...]
	jq --raw-output --slurp -L "$papers/lib" \
		"include \"rounds\"; include \"tables\"; include \"plots\"; $1" "${@:2}" <"$scratch/rows.json"
}

# The program on standard input yields an object for each line; its keys are the headings.
table() { # CAPTION
	{
		printf '%s\n\n' "$1"
		query "[$(cat)] | markdown"
		echo
	} >>"$page"
}

# The program on standard input yields points, as plots.jq describes them.
plot() { # TITLE X_LABEL Y_LABEL [GNUPLOT_COMMANDS]
	query "[$(cat)] | gnuplot(\$ARGS.positional)" --args "$1; $plotted_on" "$2" "$3" "${4-}" |
		gnuplot >"$scratch/results/$name.svg"
}

describe_machine() {
	local cpu versions

	[[ -z ${PAPERS_QUICK-} ]] || echo "**A smoke test: these figures mean nothing.**"
	if [[ $(query 'all(.simulated)') == true ]]; then
		echo "**These figures are [simulated](../../docs/simulator.md)**, with a core for each" \
			"thread. Profile: $(query 'map(.machine) | unique | join(", ")')."
		return
	fi
	cpu=$(lscpu | sed -n '0,/^Model name: */s///p')
	versions=$(query 'map(.engine_version // empty) | unique | map(. + ". ") | add // ""')
	echo "$versions$cpu, $(nproc) cores, Linux $(uname -r | cut -d. -f1,2)," \
		"$(df --output=fstype "${TMPDIR:-/var/tmp}" | tail -n 1)."
}

# "stale" reads the line that names the commit.
publish() {
	local code="at commit \`$commit\`"

	printf '%s\n' "${commands[@]}" >"$scratch/commands"
	[[ -n $commit && -z $(changed_since "$papers/.." "$commit" "$scratch/commands") ]] ||
		code="on uncommitted code"
	{
		describe_machine
		printf '\n%s\n' "From \`papers/regenerate $name\` $code, which runs:"
		printf '%s\n' '' '```sh' "${commands[@]}" '```'
	} >>"$page"
	mv "$scratch"/results/* "$output"
}
