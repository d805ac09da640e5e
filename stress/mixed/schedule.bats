#!/usr/bin/env bats
# On virtual cores a seed decides the schedule. $STRESS_VIRTUAL prints its digest last in each row.

rows() { # FLAG...
	set -o pipefail
	"$STRESS_VIRTUAL" --policy adaptive --ops 1000 "$@" | tail -n +2
}

@test 'a seed repeats its schedule, and another seed does not' {
	for flags in '--threads=8' '--threads=128' '--threads=32 --hot'; do
		read -ra flags <<<"$flags"
		first=$(rows "${flags[@]}" --seed 1)
		[[ $(rows "${flags[@]}" --seed 1) == "$first" ]]
		other=$(rows "${flags[@]}" --seed 11)
		[[ $(printf '%s\n' "$first" "$other" | grep -oE ' [0-9a-f]{16}$' | sort -u | wc -l) == 8 ]]
	done
}

@test 'a configuration has the same schedule when it is run alone' {
	last=$(rows --threads 32 --seed 1 | tail -n 1)
	read -r _ _ frames partitions storage seed _ <<<"$last"
	[[ $(rows --threads 32 --frames "$frames" --partitions "$partitions" --storage "$storage" \
		--seed "$seed") == "$last" ]]
}
