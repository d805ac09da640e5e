/* actor.h - One thread's part in a run: random steps, each checked against the model. */
#ifndef STRESS_WORKLOAD_ACTOR_H
#define STRESS_WORKLOAD_ACTOR_H

#include "workload/world.h"

/* No step holds more pins than this at once. */
#define ACTOR_MOST_PINS 2
#define MOST_STEP_KINDS 32

/* How often each kind of step was tried, and how often it got as far as its check. */
struct tally {
	uint64_t tried[MOST_STEP_KINDS], done[MOST_STEP_KINDS];
};

struct actor {
	alignas(CACHE_LINE) struct world *world;
	lfb_worker *worker;
	struct rng rng;
	struct tally tally;
};

/* A page, and the open through which to reach it. */
struct spot {
	struct model_file *model;
	lfb_file *file;
	uint64_t page_no;
};

void actor_open(struct actor *actor, struct world *world, uint64_t seed);
void actor_close(struct actor *actor);

/* Takes one step of any kind. */
void actor_step(struct actor *actor);
/* Takes one step on a page of this file. */
void actor_step_in(struct actor *actor, struct model_file *model, lfb_file *file, bool may_write);

void tally_add(struct tally *sum, const struct tally *part);
/* Aborts if some kind of step was tried often and was refused every time. */
void tally_check(const struct tally *tally);

/* A kind of step, as a plan's favoured_steps has it. */
uint64_t step_bit(const char *name);

#endif
