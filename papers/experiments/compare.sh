#!/usr/bin/env bash
# Whether "lfb-bench compare" tells a real difference from noise. See docs/compare.md.
# shellcheck source=papers/lib/experiment.sh
source "$(dirname "$0")/../lib/experiment.sh"

# After each batch of operations it spins for a ninth of the batch's time. So on any machine the
# workers spend a tenth of their time on nothing.
plant_slowdown() { # FILE
	sed -i 's/^void lfbuf_perform(/static void perform_at_full_speed(/' "$1"
	cat >>"$1" <<-'END'
		#include "kit/team.h"

		void lfbuf_perform(struct client *client, struct batch batch)
		{
			uint64_t start_ns = team_clock_ns();

			perform_at_full_speed(client, batch);

			uint64_t now_ns = team_clock_ns(), due_ns = now_ns + (now_ns - start_ns) / 9;

			while (now_ns < due_ns)
				now_ns = team_clock_ns();
		}
	END
}

build_as() { # NAME
	ninja --quiet -C build bench/lfb-bench >/dev/null
	cp build/bench/lfb-bench "$1"
}

cd "$scratch"
mkdir source
tar -C "$papers/.." --exclude=./.git --exclude='./build*' -c . | tar -C source -x
meson setup build source -Dtests=disabled -Dsqlite=disabled -Drocksdb=disabled -Dbdb=disabled >/dev/null
build_as plain
cp plain copy
plant_slowdown source/bench/engines/lfbuf_client.c
build_as slowed

keep_files_in_memory
read -ra quick <<<"$(full_or_quick '' '--repeat 8')"
for ((trial = 1; trial <= $(full_or_quick 20 4); trial++)); do
	record 'a copy of itself' compare ./plain ./copy "${quick[@]}"
	((trial % 4)) || record 'the slowed build' compare ./plain ./slowed "${quick[@]}"
done
record 'the slowed build, at length' compare ./plain ./slowed --repeat "$(full_or_quick 500 8)"

table "A build compared with itself, and with one whose workers waste a tenth of their time. The long
comparison measures what that costs." <<'END'
groups(.case) | def range_of(f): map(f) | [min, max] | unique | map(fixed(3)) | join(" to "); {
	against: first.case, trials: length, rounds: first.repeats,
	"called slower": map(select(.verdict == "slower")) | length,
	"called faster": map(select(.verdict == "faster")) | length,
	"new/old": range_of(.ratio), "interval's width": range_of(.ratio_ci_high - .ratio_ci_low)
}
END
publish
