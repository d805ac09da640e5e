# shellcheck shell=bash
# What the experiments against RocksDB share. Source it after experiment.sh, which sets these:
# shellcheck disable=SC2154

# One program cannot hold two versions of RocksDB, so the newer has a build inside the given one.
build_against_rocksdb_11() {
	local prefix=${ROCKSDB_PREFIX:-$build/rocksdb-11} newer=$build/against-rocksdb-11

	if [[ ! -f $prefix/lib/pkgconfig/rocksdb.pc ]]; then
		if [[ -n ${ROCKSDB_PREFIX-} ]] || ! command -v micromamba >/dev/null; then
			echo "$0: $prefix has no RocksDB; install micromamba, or set ROCKSDB_PREFIX" \
				"to where RocksDB 11 is installed" >&2
			exit 1
		fi
		micromamba create --yes --quiet --prefix "$prefix" --channel conda-forge rocksdb=11 >&2
	fi
	# -L, since that RocksDB needs the libstdc++ that came with it.
	[[ -f $newer/build.ninja ]] ||
		meson setup "$newer" "$papers/.." -Dtests=disabled -Dsqlite=disabled -Dbdb=disabled \
			-Drocksdb=enabled --pkg-config-path "$prefix/lib/pkgconfig" \
			-Dcpp_link_args="-L$prefix/lib" >/dev/null
	ninja --quiet -C "$newer" bench/lfb-bench >&2
	# shellcheck disable=SC2034
	newer_bench=$newer/bench/lfb-bench
}
