/* orderings.h - What must happen when an ordering is taken out. Patterns are site_matches()'s. */
#ifndef STRESS_WEAK_ORDERINGS_H
#define STRESS_WEAK_ORDERINGS_H

/* Making any one of these sites relaxed must fail a scenario, unless it is excused. */
extern const char covered_sites[];

/* Both lists end with an empty entry. A pattern that fits no site is an error. */
extern const struct excuse {
	const char *sites, *why;
} excuses[];

/* These must fail too, and in this way: several sites at once, or only a part of an order. */
extern const struct weakening {
	const char *sites;
	unsigned parts;
	const char *scenario, *complaint;
} further_weakenings[];

#endif
