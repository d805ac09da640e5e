# shellcheck shell=bash
# The tables and the plot of an experiment that compares designs over numbers of threads.
# shellcheck source=papers/lib/experiment.sh
source "$(dirname "${BASH_SOURCE[0]}")/experiment.sh"

# shellcheck disable=SC2034
five_designs=locked-sweep,bgwriter,bgreclaimer,atomic-sweep,partitioned

# The last column divides the throughput of DESIGN by that of the best of the others named.
compare_designs() { # TITLE DESIGN HEADING OTHERS_REGEX
	table "$1. Operations a second$(query 'if any(.spread) then ": median (spread)" else "" end')." <<-END
		groups(.threads) | {threads: .[0].threads} + columns(.reclaim; speed) + {
			"$3": ((map(select(.reclaim | test("$4"))) | fastest) as \$other
				| one(.reclaim == "$2") | over(\$other) | ratio)
		}
	END
	table "What each design did, with the fewest threads and with the most." <<-'END'
		(map(.threads) | [min, max]) as $ends | .[] | select(.threads | IN($ends[])) | {
			threads, design: .reclaim, misses: (.miss_ratio | percent),
			swept: (swept_share | percent), touched: (touched_share | percent),
			"writes by workers": (share(.writes_by_worker; .writes) | percent),
			"background CPU": (background_share | percent), "p99.9": (median_of(.p999_ns) | time)
		}
	END
	plot "$1" threads "operations a second" <<<'.[] | point(.reclaim; .threads; "ops_per_sec")'
}

compare_five_designs() { # TITLE
	compare_designs "$1" partitioned "partitioned / best other" "sweep|^bg"
}
