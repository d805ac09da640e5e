/* sites.h - The places in the source that have an atomic operation, and weakening them. */
#ifndef STRESS_WEAK_SITES_H
#define STRESS_WEAK_SITES_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* What a memory order is made of. */
enum { RELAXED = 0, ACQUIRE = 1, RELEASE = 2, TOTAL = 4, SEQ_CST = ACQUIRE | RELEASE | TOTAL };

#define ORDER_VARIES (-1)

/* A header's site has a copy in each file that uses it. Aligned, so that they form an array. */
struct site {
	_Alignas(64) const char *file;
	const char *function, *kind, *object;
	int line, order;

	struct site *first_copy; /* The rest is kept there. */
	const char *name;	 /* As "lfb_frame_stalls load state", then "2" for a second such. */
	uint32_t reached_by;	 /* A bit for each scenario. */
	uint32_t stop_in;	 /* Likewise: those in which a turn often ends here. */
	unsigned taken_out;	 /* Parts of its order. */
};

struct site *site_enter(struct site *site);
void site_leave(struct site *const *outer);

/* Those of the library, in the order of the source, up to a NULL. */
extern struct site **sites;
/* The bit of the scenario that is running. */
extern uint32_t sites_scenario;

void sites_list(void);
/* The parts of one of the compiler's __ATOMIC_ orders. */
unsigned order_parts(int order);
/* Those that the site's operation can use: a load never releases. */
unsigned site_parts(const struct site *site);
/* Whether its file or name fits one of the shell @patterns, which have commas between. */
bool site_matches(const struct site *site, const char *patterns);
/* Exits unless each of the @patterns fits an ordering. */
void sites_must_fit(const char *patterns);

#endif
