#!/bin/bash
# Runs the many-files example with few descriptors, and with a sync that fails.
# Usage: many_files.sh PROGRAM PROGRAM_WITH_SYNC_WATCH
set -euo pipefail

plain=$(realpath "$1")
watched=$(realpath "$2")
# shellcheck source=tests/examples/scratch.sh
source "$(dirname "$0")/scratch.sh"

counts() { # How many files have each count.
	for file in ./*.db; do
		head -c 8 "$file"
	done | od -An -v -td8 -w8 | sort | uniq -c | xargs
}

(ulimit -n 16 && "$plain" 50)
[[ $(counts) == '50 4' ]] || fail "50 files on 16 descriptors have the counts $(counts)"
for _ in 1 2 3; do
	"$watched" 50
done
[[ $(counts) == '50 16' ]] || fail "after three more runs they have $(counts)"

# The pool has 32 frames, so the first sync is one that makes room. With 8 files, it is the close
# that writes them, and then no read meets the failure before the pool's own sync does.
for files in 50 8; do
	if FAIL_SYNC=1 "$watched" "$files" 2>error || ! grep -q '\.db.*Input/output error' error; then
		fail "a failed sync was forgotten, with $files files: $(<error)"
	fi
done
grep -q sync error || fail "the pool's sync did not report it: $(<error)"
