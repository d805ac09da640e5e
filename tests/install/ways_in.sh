#!/bin/bash
# Builds the first example from outside the checkout, as C and C++, with gcc and clang.
# Usage: ways_in.sh pkg-config|wrap|dist
set -euo pipefail

# shellcheck source=tests/install/common.sh
source "$(dirname "$(realpath "$0")")/common.sh"

toolchains=("gcc g++" "clang clang++")

# A repository of the checkout's files as they are now, committed or not.
make_repository() {
	[[ -e $checkout/.git ]] || { echo "skipped: not a git checkout" && exit 77; }
	mkdir repository
	git -C "$checkout" ls-files -z --cached --others --exclude-standard |
		tar -C "$checkout" --null --ignore-failed-read -T - -c | tar -C repository -x
	git -C repository init -q
	git -C repository add -A
	git -C repository -c user.name=test -c user.email=test@example.invalid \
		-c commit.gpgsign=false commit -qm Snapshot
}

# From here on pkg-config knows only what the library needs.
hide_program_dependencies() {
	mkdir library-only
	for package in ck liburcu-bp liburcu-cds liburcu liburing; do
		cp "$(pkg-config --variable=pcfiledir "$package")/$package.pc" library-only
	done
	export PKG_CONFIG_LIBDIR=$scratch/library-only PKG_CONFIG_PATH=
}

run_example() { # PROGRAM
	rm -f counter.db
	[[ $("$1" && "$1") == $'run 1\nrun 2' ]] || fail "$1 does not count its runs"
}

build_with_pkg_config() {
	local strict=(-Wall -Wextra -Wpedantic -Werror -fsyntax-only -Iprefix/include -) cc cxx
	for toolchain in "${toolchains[@]}"; do
		read -r cc cxx <<<"$toolchain"
		"$cc" -x c -std=c11 "${strict[@]}" <<<'#include <lfbuf.h>'
		"$cxx" -x c++ -std=c++11 "${strict[@]}" <<<'#include <lfbuf.h>'
		"$cxx" -x c++ -std=c++11 "${strict[@]}" <<<'#include <lfbuf.hpp>'
		"$cc" -x c -std=c11 "${strict[@]}" <<<'#include <lfbuf_policy.h>'
		"$cxx" -x c++ -std=c++11 "${strict[@]}" <<<'#include <lfbuf_policy.h>'
		"$cc" "$checkout/docs/examples/first.c" "${flags[@]}" -o first
		run_example ./first
		"$cxx" -x c++ "$checkout/docs/examples/first.c" "${flags[@]}" -o first
		run_example ./first
		awk '/^```/ { inside = /cpp/; next } inside' "$checkout/docs/cpp.md" >guarded.cc
		"$cxx" -std=c++11 -fno-exceptions -Wall -Werror guarded.cc "${flags[@]}" -o guarded
		run_example ./guarded
	done
}

# The parent project's subprojects folder is ready; this adds the rest, and builds it.
build_parent_project() {
	local cc cxx
	cp "$checkout/docs/examples/first.c" parent/first.c
	cp parent/first.c parent/first.cpp
	cat >parent/meson.build <<-'END'
		project('parent', 'c', 'cpp')
		executable('first-c', 'first.c', dependencies: dependency('lfbuf'))
		executable('first-cpp', 'first.cpp', dependencies: dependency('lfbuf'))
	END
	for toolchain in "${toolchains[@]}"; do
		read -r cc cxx <<<"$toolchain"
		CC=$cc CXX=$cxx meson setup "parent-$cc" parent --force-fallback-for lfbuf
		meson compile -C "parent-$cc"
		run_example "parent-$cc/first-c"
		run_example "parent-$cc/first-cpp"
	done
}

check_archive_is_a_good_guest() {
	nm --extern-only --defined-only --format=just-symbols prefix/lib/liblfbuf.a >symbols
	grep -qx lfb_pin symbols || fail "nm lists no lfb_pin"
	if grep -vE '^(lfb_|$)|:$' symbols; then
		fail "the archive defines those symbols, which lack the prefix"
	fi
	gcc -shared -fPIC -Wl,--no-undefined "$here/plugin.c" "${flags[@]}" -o plugin.so
	gcc -D_GNU_SOURCE -pthread "$here/host.c" -ldl -o host
	./host ./plugin.so
}

check_extension_is_installed() {
	pkg-config --exists sqlite3 || return 0
	[[ $(nm -D --defined-only --format=just-symbols prefix/lib/lfbuf_sqlite.so) == \
		sqlite3_lfbufsqlite_init ]] || fail "the extension exports more than its entry point"
}

by_pkg_config() {
	install_from "$checkout" -Dprograms=disabled -Dtests=disabled
	build_with_pkg_config
	check_archive_is_a_good_guest
	check_extension_is_installed
}

by_wrap() {
	make_repository
	hide_program_dependencies
	mkdir -p parent/subprojects
	cat >parent/subprojects/lfbuf.wrap <<-END
		[wrap-git]
		url = file://$scratch/repository
		revision = HEAD

		[provide]
		dependency_names = lfbuf
	END
	build_parent_project
}

# With no options, so that missing dependencies must switch the programs off by themselves.
by_dist() {
	make_repository
	hide_program_dependencies
	meson setup packaging repository -Dprograms=disabled -Dtests=disabled
	meson dist -C packaging --no-tests --formats gztar
	rm -rf repository
	tar -xf packaging/meson-dist/lfbuf-*.tar.gz
	CC=clang install_from lfbuf-*/
	build_with_pkg_config
}

need gcc g++ clang clang++ git meson pkg-config
case ${1-} in
pkg-config | wrap | dist) "by_${1/-/_}" ;;
*) fail "usage: $0 pkg-config|wrap|dist" ;;
esac
