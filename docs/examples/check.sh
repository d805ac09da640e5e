#!/bin/bash
# Runs the examples as a user would, and crashes the logged store.
# Usage: check.sh FIRST LOGGED_STORE
set -euo pipefail

first=$(realpath "$1")
store=$(realpath "$2")
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"

keys=15872 sets_a_commit=25

fail() {
	echo "$1" >&2
	exit 1
}

# Set number i stores i, under a key that hops from page to page.
commands_after() { # LAST_SET
	awk -v last="$1" -v keys=$keys -v batch=$sets_a_commit 'BEGIN {
		for (i = 1; ; i++) {
			print "set", (last + i) * 7919 % keys, last + i
			if (i % batch == 0) print "commit"
			if (i % 170 == 0) print "checkpoint"
		}
	}'
}

# Prints the number of the last set, if the store holds it and all before it.
last_set() {
	seq -f 'get %.0f' 0 $((keys - 1)) | "$store" | awk -v keys=$keys '
		{ found[NR - 1] = $1; if ($1 > last) last = $1 }
		END {
			for (i = 1; i <= last; i++) wanted[i * 7919 % keys] = i
			for (key = 0; key < keys; key++) if (found[key] != wanted[key] + 0) exit 1
			print last + 0
		}'
}

crash_after() { # COMMITS COMMAND...: feeds the command's output to the store
	local commits=$1 pid replies
	shift
	exec {replies}< <(exec "$store" < <("$@"))
	pid=$!
	for ((; commits > 0; commits--)); do
		read -r -u "$replies"
	done
	sleep "0.00$((RANDOM % 10))"
	kill -9 "$pid"
	cat <&"$replies" >/dev/null # Until it is dead.
	exec {replies}<&-
}

# The first page needs a new image after the checkpoint, and gets a plain record after that.
commit_forever() {
	printf '%s\n' "set 0 41" checkpoint "set 1 42" "set 2 43"
	yes commit
}

tear_first_page() {
	printf 'torn' | dd of=store.data bs=1 seek=300 conv=notrunc status=none
}

[[ $("$first" && "$first") == $'run 1\nrun 2' ]] || fail "first does not count its runs"

RANDOM=${LFB_TEST_SEED:-1}
last=0
for _ in 1 2 3 4 5 6; do
	commits=$((1 + RANDOM % 12))
	crash_after $commits commands_after "$last"
	committed=$((last + commits * sets_a_commit))
	last=$(last_set) || fail "the store holds a set without those before it"
	((last >= committed)) || fail "$committed sets were committed, and $last survive"
done

crash_after 1 commit_forever
tail -c +9 store.log >old-records
tear_first_page
printf 'half a record' >>store.log
[[ $("$store" <<<$'get 0\nget 1\nget 2') == $'41\n42\n43' ]] ||
	fail "the log did not repair a torn page"

# As if a checkpoint had crashed between cutting the log and shortening its file.
"$store" <<<'set 1 44'
cat old-records >>store.log
[[ $("$store" <<<'get 1') == 44 ]] || fail "a record that was cut off was redone"

tear_first_page
if "$store" <<<'get 0' 2>error || ! grep -q 'store.data.*page 0\|page 0.*store.data' error; then
	fail "a damaged page was not reported"
fi
