# shellcheck shell=bash
# Reads mechanisms.sh, and builds programs that lack one mechanism. Whoever sources this sets
# `scratch`, and defines `real`, `real_tail` and `simulated`, which are given the workloads.
# shellcheck disable=SC2154
ablations=$(realpath "$(dirname "${BASH_SOURCE[0]}")")
# shellcheck source=stress/planted/copy.sh
source "$ablations/../../stress/planted/copy.sh"
# shellcheck source=papers/ablations/workloads.sh
source "$ablations/workloads.sh"
make_copy "${ablations%/*/*}" "$scratch/tree"

by_edit() { # MECHANISM [OLD NEW]...
	mechanism=$1 replacements=("${@:2}") renamings=() options=()
}

# Adds to the edit before it. This old text may occur any number of times, but must occur.
everywhere() { # OLD NEW
	renamings+=("$1" "$2")
}

by_option() { # MECHANISM OPTION...
	mechanism=$1 replacements=() renamings=() options=("${@:2}")
}

for_each_mechanism() {
	# shellcheck source=papers/ablations/mechanisms.sh
	source "$ablations/mechanisms.sh"
}

find_edits() {
	local file text found

	edit "$mechanism" "${replacements[@]}" || return
	set -- "${renamings[@]}"
	for (( ; $# > 0; )); do
		found=
		for file in "${!originals[@]}"; do
			text=${edits[$file]-${originals[$file]}}
			[[ $text != *"$1"* ]] || edits[$file]=${text//"$1"/$2} found=yes
		done
		if [[ ! $found ]]; then
			echo "${0##*/}: '$mechanism' needs this in src/ or include/: $1" >&2
			return 1
		fi
		shift 2
	done
}

build_copy() { # PROGRAM
	ninja --quiet -C "$scratch/build" "$target" >&2
	cp "$scratch/build/$target" "$1"
}

# The whole pool is built here too, so that the two sides differ in nothing else.
build_with() { # TARGET
	target=$1
	configure_without_rivals "$scratch/build" "$scratch/tree"
	build_copy "$scratch/with"
}

build_without() { # PROGRAM
	if ((${#replacements[@]})); then
		find_edits
		write_edits
		build_copy "$1"
		undo_edits
	else
		# `lfb-bench compare` gives both programs the same options, so a script adds these.
		printf '#!/usr/bin/env bash\nexec %q "$@" %s\n' "$scratch/with" "${options[*]@Q}" >"$1"
		chmod +x "$1"
	fi
}

# The mechanism as a table names it.
title() {
	echo "$mechanism${options[*]:+ (\`${options[*]}\`)}"
}
