/*
 * sleeps.c - Tells the library that writes sleep, and then that they do not, by turns.
 *
 * So writers start in short runs, stand down and return in long ones, and a seed replays.
 */
#include "support/wrap.h"
#include "sys/thread.h"

#define CALLS_PER_SPELL 48
#define SLEEPS_PER_CALL 64

WRAP(lfb_thread_sleeps);

uint64_t wrap_lfb_thread_sleeps(void)
{
	static _Thread_local uint64_t calls, sleeps;

	if (calls++ / CALLS_PER_SPELL % 2 == 0)
		sleeps += SLEEPS_PER_CALL;
	return sleeps;
}
