# Prints a trace, a page number a line, whose working set moves. Give these with -v:
#
#   size, passes, sets   So many pages are read so many times over, in each of so many sets.
#   move     jump        Each set is all new.
#            slide       A little is new in each pass.
#            overlap     Half of each set is new.
#            return      Three sets take turns.
#            alternate   Two sets take turns.
#            resize      Each set is all new, and from a third of the size to all of it.
#            tenants     Two halves jump, at different times.
#            drift       A little is new with every request.
#   order    loop, sawtooth (up, then down), shuffle (anew each pass), uniform or skew.
#   beside   hot         A quarter of the size never moves, and takes a third of the requests.
#            scan        Every ninth request is for a page that is never used again.
#   seed     From 1.

# Park and Miller's generator, since each awk has a rand() of its own.
function random() {
	seed = seed * 48271 % 2147483647
	return seed / 2147483647
}

function shuffle(count,    i, j, swap) {
	for (i = 0; i < count; i++) {
		j = int(random() * (i + 1))
		swap = place[j]
		place[j] = i
		if (j != i)
			place[i] = swap
	}
}

function pick(i, count, pass) {
	if (order == "loop") return i
	if (order == "sawtooth") return pass % 2 ? count - 1 - i : i
	if (order == "shuffle") return place[i]
	if (order == "uniform") return int(random() * count)
	return place[int(random() ^ 3 * count)]
}

function page(k, set, pass, i) {
	if (move == "slide") return int((set + pass / passes) * size) + k
	if (move == "drift") return int(set * size + (pass * size + i) / passes) + k
	if (move == "overlap") return set * int(size / 2) + k
	if (move == "return") return set % 3 * size + k
	if (move == "alternate") return set % 2 * size + k
	if (move == "tenants" && k >= size / 2 && pass >= passes / 2) set++
	return set * size + k
}

BEGIN {
	if (move !~ /^(jump|slide|overlap|return|alternate|resize|tenants|drift)$/ ||
	    order !~ /^(loop|sawtooth|shuffle|uniform|skew)$/ || seed < 1) {
		print "moving-set.awk: its head lists the values of move, order and seed" >"/dev/stderr"
		exit 2
	}
	hot = beside == "hot" ? int(size / 4) : 0
	size -= hot
	scanned = hot + (sets + 2) * size
	for (set = 0; set < sets; set++) {
		count = move == "resize" ? int(size * (1 + 2 * random()) / 3) : size
		for (pass = 0; pass < passes; pass++) {
			if (order == "shuffle" || order == "skew" && !pass)
				shuffle(count)
			for (i = 0; i < count; i++) {
				print hot + page(pick(i, count, pass), set, pass, i)
				if (hot && i % 2) print int(random() * hot)
				if (beside == "scan" && i % 8 == 0) print scanned++
			}
		}
	}
}
