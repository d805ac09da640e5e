/* async.h - Waiting for asynchronous pins as a host would: by the eventfd alone. */
#ifndef SUPPORT_ASYNC_H
#define SUPPORT_ASYNC_H

#include <errno.h>
#include <lfbuf.h>
#include <poll.h>
#include <sys/eventfd.h>

#include "support/gate.h"
#include "support/require.h"

/* Whether the worker's eventfd has fired since this was last asked. */
static inline bool async_has_fired(lfb_worker *worker, int wait_ms)
{
	struct pollfd bell = { .events = POLLIN };

	REQUIRE(lfb_worker_eventfd(worker, &bell.fd) == 0);
	while (wait_ms && poll(&bell, 1, wait_ms) < 0)
		;
	return eventfd_read(bell.fd, &(eventfd_t){ 0 }) == 0;
}

static inline void async_await(lfb_worker *worker)
{
	if (!async_has_fired(worker, PATIENCE_S * 1000))
		DIE("an asynchronous pin's eventfd never fired");
}

/* lfb_pin_with(), repeated for as long as it is in progress. */
static inline int pin_patiently(lfb_worker *worker, lfb_file *file, uint64_t page_no,
				lfb_latch latch, unsigned how, lfb_page *out)
{
	int result;

	while ((result = lfb_pin_with(worker, file, page_no, latch, how, out)) == -EINPROGRESS)
		async_await(worker);
	return result;
}

#endif
