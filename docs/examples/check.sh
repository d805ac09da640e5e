#!/bin/bash
# Runs the examples as a user would, and kills the B+tree's shell.
# Usage: check.sh FIRST BTREE_SHELL
set -euo pipefail

first=$(realpath "$1")
shell=$(realpath "$2")
# shellcheck source=tests/examples/scratch.sh
source "$(dirname "$0")/../../tests/examples/scratch.sh"

keys=5003 puts_a_commit=25

# Put number i stores i, under a key that hops from leaf to leaf.
commands_after() { # LAST_PUT
	awk -v last="$1" -v keys=$keys -v batch=$puts_a_commit 'BEGIN {
		for (i = 1; ; i++) {
			print "put", (last + i) * 7919 % keys, last + i
			if (i % batch == 0) print "commit"
		}
	}'
}

# Prints the number of the last put, if the tree holds it and all before it.
last_put() {
	"$shell" <<<"scan 0 $keys" | awk -v keys=$keys '
		{ found[$1] = $2; if ($2 > last) last = $2 }
		END {
			for (i = 1; i <= last; i++) wanted[i * 7919 % keys] = i
			for (key = 0; key < keys; key++) if (found[key] + 0 != wanted[key] + 0) exit 1
			print last + 0
		}'
}

kill_after() { # COMMITS COMMAND...: feeds the command's output to the shell
	local commits=$1 pid replies
	shift
	exec {replies}< <(exec "$shell" < <("$@"))
	pid=$!
	for ((; commits > 0; commits--)); do
		read -r -u "$replies"
	done
	sleep "0.00$((RANDOM % 10))"
	kill -9 "$pid"
	cat <&"$replies" >/dev/null # Until it is dead.
	exec {replies}<&-
}

[[ $("$first" && "$first") == $'run 1\nrun 2' ]] || fail "first does not count its runs"

RANDOM=${LFB_TEST_SEED:-1}
last=0
for _ in 1 2 3 4 5 6; do
	commits=$((1 + RANDOM % 40))
	kill_after $commits commands_after "$last"
	committed=$((last + commits * puts_a_commit))
	last=$(last_put) || fail "the tree holds a put without those before it"
	((last >= committed)) || fail "$committed puts were committed, and $last survive"
done

"$shell" <<<$'put 9000 41\nput 9001 42\nput 9002 43\nremove 9001'
[[ $("$shell" <<<$'get 9000\nget 9001\nscan 9000 9999') == $'41\nabsent\n9000 41\n9002 43' ]] ||
	fail "the shell does not give back what it was given"

# No crash did this, so there is no copy to repair it from.
printf 'damage' | dd of=tree.data bs=1 seek=300 conv=notrunc status=none
if "$shell" <<<'get 0' 2>error || ! grep -q 'tree.data.*page 0\|page 0.*tree.data' error; then
	fail "a damaged page was not reported"
fi
