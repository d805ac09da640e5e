# From rounds to figures: medians, and ratios with their intervals.

def median_by(f): sort_by(f) | .[(length - 1) / 2 | floor];

# Makes one row of an array of rounds: the one with the median $field. It keeps them all in .rounds.
def median_round($field): . as $rounds | map(.[$field]) as $values | median_by(.[$field]) + {
	$rounds, ($field + "_min"): ($values | min), ($field + "_max"): ($values | max)
} | if ($rounds | length) > 1 then .spread = ($values | max - min) / .[$field] else . end;
def median_round: median_round("ops_per_sec");

# Of the rows that --each-round prints: one row for each run.
def median_rounds: (first | if .mean_ns then "mean_ns" elif .page_ns then "page_ns" else "ops_per_sec" end) as $field
	| group_by(.round) | transpose | map(median_round($field));

# A figure of a row that is not its throughput, as a median of its own.
def median_of(f): .rounds // [.] | map(f) | median_by(.);

# How many of $count values to leave out at each end, for the rest to hold the median with odds
# of 95% or more. Each falls below it as a coin falls heads. Six values are the least that can.
def outliers($count): {rank: 0, exactly: pow(0.5; $count), tail: pow(0.5; $count)}
	| until(.tail > 0.025; .exactly *= ($count - .rank) / (.rank + 1) | .tail += .exactly | .rank += 1)
	| [.rank - 1, 0] | max;

# A stall can leave a round with nothing done. It keeps its rank among the others.
def quotient($a; $b): if $b != 0 then $a / $b elif $a == 0 then 1 else infinite end;

# The median of this row's f over that of $other in the same round, with the fields of
# "lfb-bench compare". Simulated rows are exact, and have neither rounds nor an interval.
def over($other; f):
	if .rounds then
		[.rounds, $other.rounds] | transpose | map(quotient(.[0] | f; .[1] | f)) | sort | outliers(length) as $out
		| {ratio: median_by(.), ratio_ci_low: .[$out], ratio_ci_high: .[-1 - $out]}
	else {ratio: (f / ($other | f))} end;
def over($other): over($other; .ops_per_sec);

def fastest: max_by(.ops_per_sec);
