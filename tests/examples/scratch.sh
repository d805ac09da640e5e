# shellcheck shell=bash
# Moves into a folder that goes when the script ends.
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch" || exit

fail() {
	echo "$1" >&2
	exit 1
}
