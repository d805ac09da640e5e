/* real_cores.c - The kernel's threads. In a small pool they give up the CPU at random. */
#include <limits.h>

#include "harness/jitter.h"
#include "mixed/stage.h"
#include "sys/pause.h"

#define JITTER_ODDS 128

const struct stage stage = {
	.purpose = "Runs a mix of all operations, and checks each against a model.",
	.most_threads = UINT_MAX,
	.media = { 4, { MEDIUM_MEMORY, MEDIUM_FILE, MEDIUM_MEMORY, MEDIUM_DIRECT } },
	.slowdown = 1,
};

static void linger(void)
{
	jitter(JITTER_ODDS);
}

static void linger_at(enum lfb_pause_point point)
{
	(void)point;
	linger();
}

void stage_begin(struct plan *plan, unsigned threads, uint64_t seed)
{
	(void)threads, (void)seed;
	plan->linger = plan->frames < ROOMY_FRAMES ? linger : NULL;
	lfb_pause_set_hook(plan->linger ? linger_at : NULL);
}

uint64_t stage_end(void)
{
	return 0;
}
