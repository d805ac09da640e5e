#!/bin/bash
# Installs the programs from a copy of the source, and runs the example policy in them. Then
# plants a blocking call in that copy.
set -euo pipefail

# shellcheck source=tests/install/common.sh
source "$(dirname "$(realpath "$0")")/common.sh"

need meson jq
mkdir source
ln -s "$checkout"/* source
rm source/src
cp -R "$checkout/src" source/src

install_from source --buildtype=plain -Dprograms=enabled -Dtests=disabled -Dsqlite=disabled \
	-Drocksdb=disabled -Dbdb=disabled
small=(run --threads 2 --data-size 1MB --requests 1000 --output json)
prefix/bin/lfb-bench "${small[@]}" | jq --exit-status '.[0].simulated == false'
prefix/bin/lfb-sim "${small[@]}" --workload hot |
	jq --exit-status '.[0] | .simulated and (.hot_line_source | test("^(src|include)/[^.]*[.][ch]:[0-9]+ in "))'

cp "$checkout/docs/examples/sieve.c" .
eval "$(grep -m1 '^cc .*sieve.so$' "$checkout/docs/writing-a-policy.md")"
cc -O2 "$here/sieve_host.c" sieve.c "${flags[@]}" -o host
./host
prefix/bin/lfb-bench "${small[@]}" --pool-size 256KB --policy ./sieve.so |
	jq --exit-status '.[0] | .policy == "./sieve.so" and .misses > 0'
if prefix/bin/lfb-sim "${small[@]}" --policy ./sieve.so 2>log; then
	fail "lfb-sim ran a policy that it cannot time"
fi
grep 'not compiled for the simulator' log || fail "$(<log)"
# The miss ratio, in millionths, is that of libCacheSim's SIEVE.
prefix/bin/lfb-bench replay "$checkout/tests/replay/pg-select.csv.zst" --policy ./sieve.so \
	--pool-pages 4096 --output json | jq --exit-status '.[0] | (.misses / .requests * 1e6 | round) == 350301'

cat >>source/src/pool/pool.c <<'END'
#include <unistd.h>
void lfb_planted_sleep(void);
void lfb_planted_sleep(void) { usleep(1); }
END
if meson compile -C build lfb-sim >log 2>&1; then
	fail "lfb-sim was built with a call that it does not model"
fi
grep 'pool.c: calls usleep(), which the simulator does not model' log || fail "$(<log)"
