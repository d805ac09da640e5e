#!/usr/bin/env bash
# Whether "lfb-bench compare" tells a real difference from noise. See docs/compare.md.
# shellcheck source=papers/lib/experiment.sh
source "$(dirname "$0")/../lib/experiment.sh"

# Now and then a worker spins for a seventeenth of the time since it last did. With the sampling and
# the wake-ups that this upsets, it costs a twentieth to a tenth.
plant_slowdown() { # FILE
	sed -i 's/^void lfbuf_perform(/static void perform_at_full_speed(/' "$1"
	cat >>"$1" <<-'END'
		#include "kit/team.h"

		void lfbuf_perform(struct client *client, struct batch batch)
		{
			static _Thread_local uint64_t batches, since_ns;

			perform_at_full_speed(client, batch);
			if (++batches % 32)
				return;

			uint64_t now_ns = team_clock_ns(), worked_ns = now_ns - since_ns;
			/* A long gap lay between two phases of the run. */
			uint64_t due_ns = now_ns + (worked_ns < 2000000 ? worked_ns / 17 : 0);

			for (since_ns = now_ns; since_ns < due_ns;)
				since_ns = team_clock_ns();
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
configure_without_rivals build source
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

table "A build compared with itself, and with one whose workers waste some of their time. The long
comparison measures what that costs." <<'END'
groups(.case) | {
	against: first.case, trials: length, rounds: first.repeats,
	"called slower": map(select(.verdict == "slower")) | length,
	"called faster": map(select(.verdict == "faster")) | length,
	"new/old": range_of(.ratio; fixed(3)),
	"interval's width": range_of(.ratio_ci_high - .ratio_ci_low; fixed(3))
}
END
publish
