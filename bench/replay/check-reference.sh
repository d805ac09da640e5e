#!/bin/bash
# Replay every trace that FOLDER/reference.csv names, and compare with its miss ratios.
#
# Fails unless the exact policies agree to six decimals. Then prints each policy's misses
# over clock's, as geometric means. Options after FOLDER go to a second run of adaptive.
#
# reference.csv: trace,requests,distinct,cache_pages,policy,miss_ratio,...
# It counts one page a request, whatever the request's size.
# Traces: FOLDER/TRACE.*; each file is checked, if there are several.
set -euo pipefail
shopt -s failglob

if [[ $# -lt 2 ]]; then
	echo "usage: $0 LFB-BENCH FOLDER [REPLAY-OPTION...]" >&2
	exit 2
fi
bench=$1 folder=$2
shift 2
reference=$folder/reference.csv

# Prints trace,requests,distinct,pages,NAME,miss_ratio for each run; NAME is PREFIX + the policy.
replay() {
	local trace=$1 file=$2 prefix=$3 sizes
	shift 3
	sizes=$(awk -F, -v trace="$trace" '$1 == trace && !seen[$4]++ { print $4 }' "$reference")
	"$bench" replay "$file" --ignore-sizes --pool-pages "${sizes//$'\n'/,}" --output csv "$@" |
		tr -d '\r"' | awk -F, -v OFS=, -v trace="$trace" -v prefix="$prefix" '
		# From the right, since the name of the file may hold commas.
		function field(name) { return $(NF - from_end[name]) }
		NR == 1 { for (i = 1; i <= NF; i++) from_end[$i] = NF - i; next }
		{
			print trace, field("requests"), field("distinct_pages"), field("pool_pages"),
			      prefix field("policy"), sprintf("%.6f", field("misses") / field("requests"))
		}'
}

traces=$(awk -F, 'NR > 1 && !seen[$1]++ { print $1 }' "$reference")
results=$(
	while read -r trace; do
		for file in "$folder/$trace".*; do
			echo "$file" >&2
			replay "$trace" "$file" "" --policy lru,fifo,belady,clock,lru2,adaptive || exit
		done
		[[ $# -eq 0 ]] || replay "$trace" "$file" "with options: " --policy adaptive "$@" || exit
	done <<<"$traces"
)

awk -F, '
BEGIN {
	n = split("lru=LRU fifo=FIFO belady=Belady clock=PG-clock lru2=LRU-2-retain1x", pairs, " ")
	for (i = 1; i <= n; i++) { split(pairs[i], pair, "="); twin[pair[1]] = pair[2] }
}
FNR == NR && FNR == 1 { next }
{
	run = $1 " at " $4
	if (!($5 in known)) { known[$5]; policies[++policy_count] = $5 }
	if (!(run in trace)) { trace[run] = $1; runs[++run_count] = run; shape[run] = $2 "," $3 }
	ratio[run, $5] = $6
}
FNR != NR && $5 in twin {
	checked++
	if ($6 + 0 != ratio[run, twin[$5]] + 0 || shape[run] != $2 "," $3) {
		print "WRONG: " run ", " $5 ": " $2 "," $3 "," $6 " for " shape[run] "," ratio[run, twin[$5]]
		wrong++
	}
}
function mean(policy, pattern,    i, sum, count, share) {
	worst = 0
	for (i = 1; i <= run_count; i++) {
		if (trace[runs[i]] == "lirs-loop" || trace[runs[i]] !~ pattern || !((runs[i], policy) in ratio))
			continue
		share = ratio[runs[i], policy] / ratio[runs[i], "PG-clock"]
		worst = share > worst ? share : worst
		sum += log(share)
		count++
	}
	return count ? sprintf("%.4f", exp(sum / count)) : "-"
}
END {
	print checked - wrong " of " checked " exact results agree.\n"
	print "Misses over clock, lirs-loop aside:"
	printf "%-24s %7s %7s %7s\n", "policy", "all", "pg-*", "worst"
	for (i = 1; i <= policy_count; i++) {
		if (policies[i] in twin)
			continue
		pg = mean(policies[i], "^pg-")
		all = mean(policies[i], ".")
		printf "%-24s %7s %7s %7.4f\n", policies[i], all, pg, worst
	}
	exit wrong > 0 || !checked
}' "$reference" - <<<"$results"
