#!/usr/bin/env bash
# Does a blocking call cost more with more frames, files or workers? See docs/benchmark.md.
# shellcheck source=papers/lib/experiment.sh
source "$(dirname "$0")/../lib/experiment.sh"

# In memory and without syncs, since a file system's own work would hide the pool's.
keep_files_in_memory
on_a_file=open,close,abandon,truncate,discard,remove,checkpoint-file
blocking=pool-open,pool-close,worker-open,worker-close,$on_a_file,extend,stream-open,stream-close
blocking+=,prefetch,checkpoint,recovery-lsn,write-error,pool-stats,partition-stats,next-resident
others=$(full_or_quick 100,1000 2,20)

measure growth 7 10ms calls --call "$blocking" --no-sync \
	--pool-size "$(full_or_quick 64MB,640MB 1MB,10MB)" --files "$others" --workers "$others"
measure length 7 10ms calls --call "$on_a_file" --no-sync \
	--pool-size "$(full_or_quick 64MB,640MB 1MB,10MB)" --file-pages 1,4000000

usual=$(query 'first | "\(.pool_pages) frames, \(.files) other files and \(.workers) other workers"')
table "Time for a call with $usual, median (spread), and how it grows with ten times as many." <<'END'
map(select(.case == "growth")) | groups(.call) | first as $usual
| def grown($frames; $files; $workers): one(.pool_pages == $frames * $usual.pool_pages
		and .files == $files * $usual.files and .workers == $workers * $usual.workers)
	| over($usual; .mean_ns) | ratio;
{
	call: $usual.call, usual: ($usual | with_spread(.mean_ns | time)),
	"10x frames": grown(10; 1; 1), "10x files": grown(1; 10; 1), "10x workers": grown(1; 1; 10),
	"10x all": grown(10; 10; 10)
}
END
table "A file with one page resident, by its length. Time for a call: median (spread)." <<'END'
map(select(.case == "length")) | groups([.call, .pool_pages]) | {
	call: first.call, frames: first.pool_pages,
	"1 page": (first | with_spread(.mean_ns | time)),
	"\(last.file_pages) pages": (last | with_spread(.mean_ns | time)),
	ratio: (first as $short | last | over($short; .mean_ns) | ratio),
	"frames visited, long": (last.frames_visited | round)
}
END
publish
