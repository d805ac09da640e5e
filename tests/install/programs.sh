#!/bin/bash
# Installs the programs from a copy of the source, and then plants a blocking call in that copy.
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

cat >>source/src/pool/pool.c <<'END'
#include <unistd.h>
void lfb_nap(void);
void lfb_nap(void) { usleep(1); }
END
if meson compile -C build lfb-sim >log 2>&1; then
	fail "lfb-sim was built with a call that it does not model"
fi
grep 'pool.c: calls usleep(), which the simulator does not model' log || fail "$(<log)"
