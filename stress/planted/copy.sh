# shellcheck shell=bash
# A copy of the source, and edits to it that are found by their text. Planted bugs and the
# ablations of papers/ are both made so.
shopt -s globstar
shopt -u patsub_replacement 2>/dev/null || true
declare -A originals edits

# Only src/ and include/ are changed, so the rest is linked.
make_copy() { # ROOT TREE
	local root=$1 tree=$2 file
	mkdir "$tree"
	ln -s "$root"/* "$tree"
	rm "$tree"/{src,include}
	cp -R "$root"/{src,include} "$tree"
	for file in "$tree"/{src,include}/**/*.[ch]; do
		originals[$file]=$(<"$file")
	done
}

# edit DESCRIPTION [OLD NEW]...: fills `edits` with the new text of each file that changes.
edit() {
	local description=$1 file found text
	edits=()
	shift
	for (( ; $# > 0; )); do
		found=()
		for file in "${!originals[@]}"; do
			[[ ${originals[$file]} != *"$1"* ]] || found+=("$file")
		done
		text=
		((${#found[@]} != 1)) || text=${edits[${found[0]}]-${originals[${found[0]}]}}
		if [[ $text != *"$1"* || $text == *"$1"*"$1"* ]]; then
			echo "${0##*/}: '$description' needs this exactly once in src/ and include/: $1" >&2
			return 1
		fi
		edits[${found[0]}]=${text/"$1"/$2}
		shift 2
	done
}

write_edits() {
	local file
	for file in "${!edits[@]}"; do
		printf '%s\n' "${edits[$file]}" >"$file"
	done
}

undo_edits() {
	local file
	for file in "${!edits[@]}"; do
		printf '%s\n' "${originals[$file]}" >"$file"
	done
}
