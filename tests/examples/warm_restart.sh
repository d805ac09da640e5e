#!/bin/bash
# Runs the warm-restart example with a good list, and with every kind of bad one.
# Usage: warm_restart.sh PROGRAM
set -euo pipefail

program=$(realpath "$1")
# shellcheck source=tests/examples/scratch.sh
source "$(dirname "$0")/scratch.sh"

expect() { # FRAMES PATTERN CASE: serves the pages in the file "wanted"
	local output
	output=$("$program" data "$1" <wanted) || fail "$3: it failed"
	[[ $output =~ ^$2$ ]] || fail "$3: it said '$output', and not '$2'"
}

head -c $((400 * 4096)) /dev/zero | tr '\0' '\3' >data
seq 0 4 399 >wanted

expect 128 'sum 300, warmed 0, read 100' 'no list'
expect 128 'sum 300, warmed 100, read 0' 'a good list'
cp data.warm good

head -c 403 good >data.warm
expect 128 'sum 300, warmed 50, read 50' 'a cut list'
head -c 5000 /dev/zero >data.warm
expect 128 'sum 300, warmed 1, read 99' 'a list of zeros'
yes 'not a list' | head -c 100000 >data.warm || true
expect 128 'sum 300, warmed 0, read 100' 'a foreign list'

truncate -s $((200 * 4096)) data
seq 0 4 199 >wanted
cp good data.warm
expect 128 'sum 150, warmed 50, read 0' 'a list of a longer file'

# Eight pages are used far more than the rest, and come last in the file and in the pool.
{ seq 0 99 && for _ in 1 2 3 4 5 6 7 8; do seq 192 199 && seq 100 109; done; } >wanted
rm data.warm
expect 128 'sum 732, warmed 0, read 118' 'a skewed run'
seq 192 199 >wanted
expect 32 'sum 24, warmed 32, read 0' 'a smaller pool'

rm data.warm
mkdir data.warm
expect 128 'sum 24, warmed 0, read 8' 'a list that can be neither read nor written'
