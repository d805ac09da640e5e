/*
 * lineage.c - The roles of the threads that the pool starts. Those that run a worker's
 * asynchronous pins play that worker's, and the rest a reclaimer's.
 */
#include <stdlib.h>
#include <string.h>

#include "freeze/freezer.h"
#include "support/require.h"
#include "support/wrap.h"
#include "sys/thread.h"

WRAP(lfb_thread_start);

struct heir {
	void *(*run)(void *);
	void *arg;
	enum role role;
};

static void *inherit(void *arg)
{
	struct heir heir = *(struct heir *)arg;

	free(arg);
	freezer_set_role(heir.role);
	heir.run(heir.arg);
	freezer_await_signal();
	return NULL;
}

int wrap_lfb_thread_start(pthread_t *thread, const char *name, void *(*run)(void *), void *arg)
{
	struct heir *heir = malloc(sizeof(*heir));

	REQUIRE(heir);
	*heir = (struct heir){ run, arg, strstr(name, "async") ? freezer_role() : ROLE_RECLAIMER };
	REQUIRE(real_lfb_thread_start(thread, name, inherit, heir) == 0);
	return 0;
}
