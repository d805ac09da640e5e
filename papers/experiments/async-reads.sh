#!/usr/bin/env bash
# One thread's asynchronous pins, beside plain ones and fio. See docs/event-loops.md.
# shellcheck source=papers/lib/experiment.sh
source "$(dirname "$0")/../lib/experiment.sh"

cd "$scratch"
size=$(megabytes 256)
runtime=$(full_or_quick 400ms 50ms)

fio --name=write --filename=data --size="$size" --rw=write --bs=1M --refill_buffers \
	--end_fsync=1 >/dev/null
for ((round = $(full_or_quick 9 1); round > 0; round--)); do
	record pins async --depth 0,1,32 --io-uring=on,off --pool-size "$(megabytes 64)" --data-size "$size" --repeat 1 \
		--duration "$runtime"
	measure_fio fio --ioengine=io_uring --direct=1 --rw=randread --bs=8k --iodepth=32 \
		--norandommap --time_based --runtime="$runtime"
done

table "One thread's random direct reads of 8 KiB, a second: median (spread)." <<'END'
[map(.ops_per_sec //= .misses_per_sec) | groups([.case, .io_uring, .depth]) | median_round]
| one(.case == "fio") as $fio | . as $all | .[] | . as $row
| ($all | one(.depth == 0 and .io_uring == ($row.io_uring != false))) as $plain | {
	reads: (if .case == "fio" then "fio, 32 in flight" elif .depth == 0 then "plain pins"
		else "asynchronous, \(.depth) in flight" end),
	io_uring: (if .io_uring == false then "off" else "on" end), speed: speed,
	"over plain pins": (over($plain) | ratio),
	"over fio": (over($fio) | ratio)
}
END
publish
