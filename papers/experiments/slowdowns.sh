#!/usr/bin/env bash
# A search for work that slots or the fair latch make slower. See papers/paper.md.
# shellcheck source=papers/lib/experiment.sh
source "$(dirname "$0")/../lib/experiment.sh"
cd "$scratch"
build_commit 3fa9eb8 bench/lfb-bench 3fa9eb8
cp "$bench" present
keep_files_in_memory

race() { # CASE ARGUMENT...
	record "$1" compare ./3fa9eb8 ./present --threads 1,2,128 --data-size 8MB "${@:2}" \
		--error-rate 5% --repeat "$(full_or_quick 31 14)" --duration "$(full_or_quick 40ms 1ms)"
}

race "one page, 0.1% writes" --workload hot --write-share 0.1% --pool-size 16MB
race "one page, 20% writes" --workload hot --write-share 20% --pool-size 16MB
race "uniform hits, 1% writes" --workload uniform --write-share 1% --pool-size 16MB
race "zipf hits, 20% writes" --workload zipf --write-share 20% --pool-size 16MB
race "tpcb" --workload tpcb --pool-size 16MB
race "pages that turn hot and cold" --workload uniform --write-share 0 --pool-size 7MB
race "zipf eviction, 20% writes" --workload zipf --write-share 20% --pool-size 2MB
race "uniform eviction" --workload uniform --write-share 0 --pool-size 2MB
race "a scan beside a hot set" --workload scan-mix --pool-size 2MB

table "The present rate over that of 3fa9eb8, which has no slots, by threads: the median ratio, with its interval." <<'END'
groups(.case) | {workload: first.case} + columns(.threads; ratio)
END
publish
