#!/usr/bin/env bash
# Read streams beside fio. See papers/paper.md.
# shellcheck source=papers/lib/experiment.sh
source "$(dirname "$0")/../lib/experiment.sh"

cd "$scratch"
size=$(megabytes 256)
pages=$((${size%MB} * 128))
runtime=$(full_or_quick 400ms 50ms)
stream=(run --file data --cold --threads 1 --pool-size 16MB)

fio --name=write --filename=data --size="$size" --rw=write --bs=1M --refill_buffers \
	--end_fsync=1 >/dev/null
for ((round = $(full_or_quick 9 1); round > 0; round--)); do
	record "random, direct" "${stream[@]}" --direct --depth 64 --duration "$runtime"
	measure_fio "random, direct" --ioengine=io_uring --direct=1 --rw=randread --bs=8k \
		--iodepth=64 --norandommap --time_based --runtime="$runtime"
	record "scan, direct" "${stream[@]}" --direct --depth 16 --workload scan --requests "$pages"
	measure_fio "scan, direct" --ioengine=io_uring --direct=1 --rw=read --bs=256k --iodepth=16
	# Whoever first fills the kernel's cache runs at a third of the speed in a virtual machine.
	cat data >/dev/null
	record "scan, buffered" "${stream[@]}" --depth 16 --workload scan --requests "$pages"
	measure_fio "scan, buffered" --ioengine=psync --invalidate=1 --rw=read --bs=256k
done

table "One thread, from a cold start. Pages read from the file a second: median (spread)." <<'END'
map(.ops_per_sec *= .miss_ratio) | groups(.case)
| [groups(.engine) | median_round] as [$lfbuf, $fio] | ($lfbuf | over($fio)) as $ratio | {
	reads: first.case, lfbuf: ($lfbuf | speed), fio: ($fio | speed), "lfbuf / fio": ($ratio | ratio),
	"reaches 0.85": ($ratio | reaches(0.85))
}
END
publish
