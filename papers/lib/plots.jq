# From points to a gnuplot script.
#
# A point is {series, x, y, low, high}, and may name a panel. Numbers for x give lines over a
# logarithmic axis, and text gives bars. The whiskers run from the least round to the greatest.
include "tables";

def point(series; x; $field):
	{series: series, x: x, y: .[$field], low: .[$field + "_min"], high: .[$field + "_max"]};

# Of a ratio, whose whiskers are its interval.
def ratio_point($series; $x): {$series, $x, y: .ratio, low: .ratio_ci_low, high: .ratio_ci_high};

def with_data($style; $data): [groups(.series)] as $all
	| "plot " + ([$all[] | "'-' with \($style) title \(first.series | tojson)"] | join(", ")),
	  ($all[] | (.[] | [.x, .y, .low // .y, .high // .y] + $data | map(. // "NaN" | tostring) | join(" ")), "e");

def lines: (map(.x) | unique) as $xs
	| "set logscale x 2; set xrange [\($xs[0] / 1.2):\($xs[-1] * 1.2)]",
	  "set xtics (\($xs | map("'\(.)' \(.)") | join(", ")))",
	  with_data("yerrorlines linewidth 2"; []);

def bars: [groups(.x) | first.x] as $xs | [groups(.series) | first.series] as $series
	| (0.8 / ($series | length)) as $width
	| "set style fill solid 0.5; set bmargin 5; set xrange [0:\($xs | length)]",
	  "set xtics scale 0 (\($xs | to_entries | map("\(.value | tojson) \(.key + 0.5)") | join(", ")))",
	  (map(. as $point | .x = ($xs | index([$point.x])) + 0.1
			+ (($series | index([$point.series])) + 0.5) * $width)
		| with_data("boxerrorbars"; [$width]));

def gnuplot($labels): [groups(.panel)] as $panels
	| "set terminal svg size 960,\(120 + 320 * ($panels | (length + 1) / 2 | floor)) background 'white' noenhanced",
	  "set multiplot layout \($panels | (length + 1) / 2 | floor),\([2, ($panels | length)] | min) title \($labels[0] | tojson)",
	  "set xlabel \($labels[1] | tojson); set ylabel \($labels[2] | tojson)",
	  "set key above maxcols \(if ($panels | length) > 1 then 2 else 6 end); set grid ytics; set format y '%.1s%c'; set yrange [0:*]",
	  "set linetype 5 linecolor 'black'; set linetype 6 linecolor 'red'",
	  $labels[3],
	  ($panels[] | "set title \(first.panel // "" | tojson)",
		if first.x | type == "number" then lines else bars end);
