#!/bin/bash
# Checks lfbuf.hpp with one compiler: no warning in any standard, and its cost over the C calls.
# Usage: compilers.sh COMPILER
set -euo pipefail

compiler=${1:?usage: $0 COMPILER}
command -v "$compiler" >/dev/null || { echo "skipped: no $compiler" && exit 77; }
here=$(dirname "$(realpath "$0")")
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

strict=(-Wall -Wextra -Wpedantic -Wshadow -Wconversion -Wold-style-cast -Werror
	-I"$here/../../include" -I"$here/..")

for standard in 11 14 17 20; do
	"$compiler" -std=c++$standard "${strict[@]}" -fsyntax-only "$here/guards.cc"
done

# Bound at the start, or the dynamic linker's steps would be counted. The stubs are for calls.
for exceptions in -fexceptions -fno-exceptions; do
	echo "$compiler -O2 $exceptions"
	"$compiler" -std=c++11 -O2 $exceptions "${strict[@]}" -Wl,-z,now \
		"$here/cost.cc" "$here/stubs.cc" -o "$scratch/cost"
	"$scratch/cost"
done
