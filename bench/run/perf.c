/* perf.c - Tell "perf record --control" when to record. */
#include "run/perf.h"

#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "kit/stop.h"

void perf_record(bool enabled)
{
	const char *control = getenv("LFB_PERF_CONTROL_FD"), *ack = getenv("LFB_PERF_ACK_FD");
	char reply[16];

	if (!control || !ack || stop_requested())
		return;
	if (dprintf((int)strtol(control, NULL, 10), enabled ? "enable\n" : "disable\n") < 0 ||
	    read((int)strtol(ack, NULL, 10), reply, sizeof(reply)) <= 0)
		fail("cannot reach perf through LFB_PERF_CONTROL_FD and LFB_PERF_ACK_FD");
}
