/*
 * freezer.h - Stops one thread in its tracks, at a pause point, a mutex or any instruction.
 *
 * One thread drives it: set a trap, wait for a catch, look at the others, thaw.
 */
#ifndef STRESS_FREEZE_FREEZER_H
#define STRESS_FREEZE_FREEZER_H

#include <stdbool.h>
#include <stdint.h>

#include "freeze/locks.h"
#include "sys/pause.h"

/* The first is any thread of the pool's own. One that has no role is never frozen, like a witness.
 */
enum role { ROLE_RECLAIMER, ROLE_WORKER, ROLE_WITNESS, TRAPPABLE_ROLES = ROLE_WITNESS };

/* A set of pause points. */
#define POINT(name) point_bit(LFB_PAUSE_##name)
#define ALL_POINTS (UINT64_MAX >> (64 - LFB_PAUSE_POINT_COUNT))

static inline uint64_t point_bit(enum lfb_pause_point point)
{
	return UINT64_C(1) << point;
}

struct trap {
	enum role role;
	uint64_t points;
	/* If not 0, the thread runs on from the point, until a signal stops it this much later. */
	uint64_t signal_after_ns;
};

/* Takes over the pause hook. */
void freezer_start(void);
void freezer_set_role(enum role role);
enum role freezer_role(void);
/* For a thread that is about to end, and may have a timer running. */
void freezer_await_signal(void);
/* As jitter(), but only between freezes. */
void freezer_jitter(uint64_t odds);

/* Returns whether a thread sprang @trap within @wait_ns, and if so where. It is then frozen. */
bool freezer_catch(struct trap trap, uint64_t wait_ns, enum lfb_pause_point *point);
/*
 * Likewise for a thread of @role that has just taken a mutex, by a call where none has been frozen
 * since freezer_forget_sites(). Gives that call's address.
 */
bool freezer_catch_locker(enum role role, uint64_t wait_ns, const void **site);
void freezer_forget_sites(void);
bool freezer_holds_one(void);
/* Those of the frozen thread. */
const struct locks *freezer_locks(void);
void freezer_thaw(void);

#endif
