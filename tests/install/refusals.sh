#!/bin/bash
# Configures for a platform that lfbuf does not support, and expects to be told why not.
# Usage: refusals.sh 32-bit|musl
set -euo pipefail

# shellcheck source=tests/install/common.sh
source "$(dirname "$(realpath "$0")")/common.sh"

expect_refusal() { # REASON MESON_OPTION...
	if meson setup build "$checkout" "${@:2}" >log 2>&1; then
		fail "meson accepted the build"
	fi
	grep "ERROR: .*$1" log || fail "meson does not say '$1': $(tail -n 3 log)"
}

case ${1-} in
32-bit)
	need i686-linux-gnu-gcc
	cat >i686.ini <<-'END'
		[binaries]
		c = 'i686-linux-gnu-gcc'

		[host_machine]
		system = 'linux'
		cpu_family = 'x86'
		cpu = 'i686'
		endian = 'little'
	END
	expect_refusal "lfbuf needs a 64-bit target" --cross-file i686.ini
	;;
musl)
	need musl-gcc
	CC=musl-gcc expect_refusal "lfbuf needs glibc, .* musl"
	;;
*) fail "usage: $0 32-bit|musl" ;;
esac
