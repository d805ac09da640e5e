/* pulse.c - Waiting for a sign of life. */
#include "file/pulse.h"

#include <ck_pr.h>

#include "frame/wait.h"

/* Storage that shows life in so many waits running is only slow. */
#define MOST_WAITS 3U

/*
 * One call that ends proves little: it may have got through just before the rest stuck. So this
 * waits for as many as were under way.
 */
bool lfb_pulse_stalled(struct lfb_pulse *pulse)
{
	uint32_t begun = load_relaxed(&pulse->begun), before_wait = load_relaxed(&pulse->ended);
	unsigned spins = 0, naps = 0, waits = 0;

	for (uint32_t ended; (int32_t)(begun - (ended = load_relaxed(&pulse->ended))) > 0;) {
		if (load_relaxed(&pulse->stalled_at) == ended + 1)
			return true;
		if (spins++ < LFB_SPINS) {
			ck_pr_stall();
		} else if (!lfb_nap(&naps)) {
			if (ended == before_wait)
				store_relaxed(&pulse->stalled_at, ended + 1);
			else if (++waits == MOST_WAITS)
				break;
			before_wait = ended;
			naps = 0;
		}
	}
	return false;
}
