/*
 * late_bug.c - A bug that no run of the usual length meets, for repeat.bats.
 *
 * It ends the program once a pool has been in use for a while: by a crash, if $LATE_BUG_CRASHES.
 */
#include <signal.h>
#include <stdlib.h>

#include "support/require.h"
#include "support/wrap.h"
#include "sys/thread.h"
#include "workload/actor.h"

#define LATE_NS (NS_PER_SEC / 2)

WRAP(actor_step);

void wrap_actor_step(struct actor *actor)
{
	/* Each pool has threads of its own. */
	static _Thread_local uint64_t start_ns;
	static atomic_bool struck;
	uint64_t now_ns = lfb_clock_ns();

	start_ns = start_ns ? start_ns : now_ns;
	if (now_ns - start_ns > LATE_NS && !atomic_exchange(&struck, true)) {
		if (getenv("LATE_BUG_CRASHES"))
			raise(SIGSEGV);
		DIE("the late bug struck");
	}
	real_actor_step(actor);
}
