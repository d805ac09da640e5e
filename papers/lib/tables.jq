# Grouping rows, wording figures, and Markdown. A figure that is null prints as "-".
include "rounds";

# As group_by(f)[], but in order of first appearance.
def groups(f): to_entries | group_by(.value | f) | sort_by(.[0].key)[] | map(.value);
def one(condition): first(.[] | select(condition));
def columns(heading; cell): map({(heading | tostring): cell}) | add;

def share($part; $whole): if $whole > 0 then $part / $whole else null end;
def swept_share: share(.buffers_backend_clocksweep; .buffers_alloc);
def touched_share: share(.buffers_touched_freelist; .buffers_touched_freelist + .freelist_allocs);
def background_share: share(.background_cpu_ns; .elapsed_ns);

# Of rows that ran the same work: each of lfbuf's, with a title, its rivals' rows, and its lead
# over the fastest of them.
def races: map(select(.engine != "lfbuf")) as $rivals | .[] | select(.engine == "lfbuf") | . + {
	$rivals, lead: over($rivals | fastest),
	title: (if .workload != "hot" then "\(.workload) \(.case)"
		elif .access == "view" then "one hot page, viewed" else "one hot page, pinned" end)
};

def fixed($places): (fabs * pow(10; $places) | round | tostring) as $digits
	| (if . < 0 then "-" else "" end) + (
		(("0" * ($places + 1 - ($digits | length))) + $digits)
		| if $places > 0 then .[:-$places] + "." + .[-$places:] else . end);
def three_digits: if isinfinite then "∞"
	else fixed(if . == 0 or . >= 99.95 then 0 elif . >= 9.995 then 1 elif . >= 0.0995 then 2 else 4 end) end;
def scaled($step; $units):
	if . == null then "-"
	elif . >= 999.5 and ($units | length) > 1 then . / $step | scaled($step; $units[1:])
	else three_digits + $units[0] end;

def count: scaled(1000; ["", " k", " M", " G"]);
def time: scaled(1000; [" ns", " µs", " ms", " s"]);
def bytes: scaled(1024; [" B", " KiB", " MiB", " GiB", " TiB"]);
def times: scaled(1; ["x"]);
def percent: if . == null then "-" else (. * 100 | fixed(1)) + "%" end;
def with_spread(figure): figure + (if .spread then " (\(.spread * 100 | round)%)" else "" end);
def speed: with_spread(.ops_per_sec | count);
def range_of(f; figure): map(f) | [min, max] | unique | map(figure) | join(" to ");
def verdict: if . then "yes" else "**no**" end;

def markdown: (first | keys_unsorted) as $headings | . as $lines
	| $headings,
	  ($headings | map(. as $heading
		| if $lines | all(.[$heading] | tostring | test("^[-0-9]|^null$")) then "--:" else "---" end)),
	  (.[] | [$headings[] as $heading | .[$heading] // "-" | tostring])
	| "| " + join(" | ") + " |";

# The cache line that took most of the simulated cores' time, if 1% or more.
def hot_line: if .hot_line_share >= 0.01 then "\(.hot_line) (\(.hot_line_share | percent))" else "-" end;

# Of what "over" gives, or a row of "lfb-bench compare".
def ratio: (.ratio | times) + if .ratio_ci_low
	then " (\(.ratio_ci_low | three_digits) to \(.ratio_ci_high | three_digits))" else "" end;

# Whether a ratio reaches a target. It is unproven while its interval includes the target.
def reaches($target): if (.ratio_ci_low // .ratio) >= $target then "yes"
	elif (.ratio_ci_high // .ratio) < $target then "**no**"
	elif .ratio >= $target then "yes, unproven" else "**no**, unproven" end;
def stays_under($limit): map_values(-.) | {ratio, ratio_ci_low: .ratio_ci_high, ratio_ci_high: .ratio_ci_low}
	| reaches(-$limit);
