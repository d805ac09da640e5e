#!/usr/bin/env bats
# scripts/check-layers, on a tree of three small files.

setup() {
	cd "$BATS_TEST_TMPDIR" || return
	mkdir -p src/frame src/table src/policy kit sim sqlite bench build
	echo 'int frame(void);' >src/frame/frame.h
	echo 'int table(void);' >src/table/table.h
	echo 'int frame(void) { return 0; }' >src/frame/frame.c
	printf '#include "frame/frame.h"\nint table(void) { return frame(); }\n' >src/table/table.c
	echo 'int policy;' >src/policy/policy.c
}

check_layers() {
	local file
	for file in src/*/*.c; do
		cc -Isrc -c "$file" -o "build/${file##*/}.o"
		jq -n --arg file "../$file" --arg output "${file##*/}.o" '$ARGS.named'
	done | jq -s >build/compile_commands.json
	run "$BATS_TEST_DIRNAME/../../scripts/check-layers" build
}

refused_for() {
	check_layers
	[[ $status == 1 && $output == *"$1"* ]]
}

@test "downward is fine" {
	check_layers
	[[ $status == 0 ]]
}

@test "an upward include is refused, also by a relative path" {
	echo '#include "../table/table.h"' >>src/frame/frame.h
	refused_for 'src/frame/frame.h includes src/table/table.h'
}

@test "an upward symbol is refused, with no include" {
	echo 'int table(void); int sly(void) { return table(); }' >>src/frame/frame.c
	refused_for 'src/frame/frame.c uses table'
}

@test "so is a neighbour on the same level" {
	echo '#include "table/table.h"' >>src/policy/policy.c
	refused_for 'src/policy/policy.c includes'
}

@test "and a folder that has no place" {
	mkdir src/stray
	echo 'int stray;' >src/stray/stray.c
	refused_for 'in no layer'
}

@test "a policy may not look past its header" {
	echo '#include "frame/frame.h"' >src/policy/mine.c
	refused_for 'src/policy/mine.c includes src/frame/frame.h, which a policy may not'
	echo '#include <frame/frame.h>' >src/policy/mine.c
	refused_for 'src/policy/mine.c names frame/frame.h'
	echo 'int frame(void); int sly(void) { return frame(); }' >src/policy/mine.c
	refused_for 'src/policy/mine.c uses frame'
	echo 'int private_headers;' >src/policy/mine.c
	refused_for 'src/policy/mine.c names private_headers'
}
