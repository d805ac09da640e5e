#!/usr/bin/env bash
# Do LRU-2, or sparing dirty pages, beat the clock? See papers/appendix/thread-f.md.
# shellcheck source=papers/lib/experiment.sh
source "$(dirname "$0")/../lib/experiment.sh"

cd "$papers/.."
updates=papers/traces/pg-update20.csv.zst
tpcb=papers/traces/pg-tpcb.csv.zst

record update replay "$updates" --policy lru,lru2,clock,adaptive \
	--pool-pages "$(full_or_quick 1000,2048,4096,8192 1000)"
record tpcb replay "$tpcb" --policy clock,adaptive --pool-pages 1024,4096
record tpcb replay "$tpcb" --policy clock,adaptive --pool-pages 1024,4096 --prefer-clean

table "The UPDATE under 20 indexes. Counts are exact; the time is that of one replay." <<'END'
map(select(.case == "update")) | groups(.pool_pages) | one(.policy == "lru").misses as $lru | .[] | {
	frames: .pool_pages, policy, misses, "over lru": (.misses / $lru | percent), writes,
	"time for a request": (1e9 / .ops_per_sec | time)
}
END
table "pgbench's TPC-B-like transactions: what \`prefer_clean\` changes." <<'END'
map(select(.case == "tpcb")) | groups([.pool_pages, .policy]) as [$plain, $sparing]
| def change(f): "\($plain | f) to \($sparing | f) (\(($sparing | f) / ($plain | f) - 1 | percent))";
$plain | {
	frames: .pool_pages, policy, misses: change(.misses), writes: change(.writes),
	"log flushes": change(.log_flushes),
	"misses within 2%": ($sparing.misses <= 1.02 * .misses | verdict)
}
END
plot "The UPDATE under 20 indexes" frames "misses" \
	<<<'.[] | select(.case == "update") | point(.policy; .pool_pages; "misses")'
publish
