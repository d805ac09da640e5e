#!/bin/bash
# Puts the library in hosts that unload it or fork, built only with the flags that it gives.
# Usage: hosts.sh unload-pkg-config|unload-subproject|fork
set -euo pipefail

# shellcheck source=tests/install/common.sh
source "$(dirname "$(realpath "$0")")/common.sh"

install_library() {
	install_from "$checkout" -Dprograms=disabled -Dtests=disabled -Dsqlite=disabled
}

# A cached thread stack would look like a leaked mapping.
reload() { # PLUGIN
	gcc -D_GNU_SOURCE -pthread "$here/reloading_host.c" -ldl -o reloading-host
	GLIBC_TUNABLES=glibc.pthread.stack_cache_size=0 ./reloading-host "$1"
}

# gcc may drop the libraries that go unused, and clang keeps them.
unload_pkg_config() {
	install_library
	for cc in gcc clang; do
		"$cc" -shared -fPIC "$here/visit.c" "${flags[@]}" -o plugin.so
		reload plugin.so
	done
}

unload_subproject() {
	mkdir -p parent/subprojects
	ln -s "$checkout" parent/subprojects/lfbuf
	cp "$here"/{visit.c,visit.h,check.h} parent
	cat >parent/meson.build <<-'END'
		project('parent', 'c')
		shared_module('plugin', 'visit.c', dependencies: dependency('lfbuf'))
	END
	meson setup build parent --force-fallback-for lfbuf
	meson compile -C build plugin
	reload build/libplugin.so
}

fork() {
	install_library
	gcc "$here/forking_host.c" "$here/visit.c" "${flags[@]}" -o forking-host
	./forking-host --urcu-handlers
	./forking-host
}

need gcc clang meson pkg-config
case ${1-} in
unload-pkg-config | unload-subproject | fork) "${1//-/_}" ;;
*) fail "usage: $0 unload-pkg-config|unload-subproject|fork" ;;
esac
