# shellcheck shell=bash disable=SC2034
# What the scripts here share. Each works in a scratch folder, with none of the build's flags.

here=$(dirname "$(realpath "$0")")
checkout=$(realpath "$here/../..")
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch" || exit
unset CC CXX CFLAGS CXXFLAGS LDFLAGS

fail() {
	echo "$1" >&2
	exit 1
}

need() {
	for tool; do
		command -v "$tool" >/dev/null || { echo "skipped: no $tool" && exit 77; }
	done
}

# Installs into prefix/, and leaves what pkg-config then says in the array "flags".
install_from() { # SOURCE MESON_OPTION...
	meson setup build "$@" --prefix "$scratch/prefix" --libdir lib
	meson install -C build
	export PKG_CONFIG_PATH=$scratch/prefix/lib/pkgconfig
	read -ra flags <<<"$(pkg-config --cflags --libs lfbuf)"
}
