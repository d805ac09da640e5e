/* pulse.c - Waiting for a sign of life. */
#include "file/pulse.h"

#include <ck_pr.h>

#include "frame/wait.h"

bool lfb_pulse_stalled(struct lfb_pulse *pulse)
{
	uint32_t ended = load_relaxed(&pulse->ended);
	unsigned spins = 0, naps = 0;

	if (load_relaxed(&pulse->begun) == ended)
		return false;
	while (load_relaxed(&pulse->ended) == ended) {
		if (load_relaxed(&pulse->stalled_at) == ended + 1)
			return true;
		if (spins++ < LFB_SPINS)
			ck_pr_stall();
		else if (!lfb_nap(&naps))
			store_relaxed(&pulse->stalled_at, ended + 1);
	}
	return false;
}
