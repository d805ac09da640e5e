# shellcheck shell=bash
# Which code a result measures.

# Prints the paths, from the root, that the commands in a result run.
measured_paths() { # RESULT
	printf '%s\n' meson.build meson_options.txt include src kit bench docs/examples/btree
	grep -q '^lfb-sim ' "$1" && echo sim || echo ':!bench/simulated'
	grep -q 'sqlite-bench ' "$1" && echo sqlite || echo ':!bench/sqlite'
	grep -q '^lfb-bench replay ' "$1" || echo ':!bench/replay'
}

# Prints those of them that the working tree has otherwise than COMMIT.
changed_since() { # ROOT COMMIT RESULT
	local paths

	mapfile -t paths < <(measured_paths "$3")
	git -C "$1" diff --name-only "$2" -- "${paths[@]}"
}
