/*
 * wake.pml - Others do the work of a waker that freezes before its signal.
 *
 * Follows src/frame/wait.c and latch.c, and src/residence/residence.c. A stream publishes a page
 * under WRITING, or a miss under a pin, and may freeze for good after any step that leaves the
 * word quiet. Sleepers with no pin wait for it. Later, someone pins or evicts the page.
 *
 * Claims: every sleeper wakes.
 */
#ifndef WAITERS
#define WAITERS 2 /* At most 7. */
#endif

/* The state word. */
#define PIN 1
#define PINS 3
#define WRITING 4
#define PHASE 24
#define LOADING 0
#define RESIDENT 8
#define CLAIMED 16
#define SLEEPERS 32
#define QUIET ((state & (PHASE | WRITING)) == RESIDENT)

byte state = LOADING, wakeups;
byte asleep; /* The kernel's queue: a bit a thread. */

/* lfb_frame_wake(), for the word that was seen. A thread that may freeze does so at any step. */
inline wake(may_freeze)
{
	if
	:: may_freeze -> goto done
	:: !(seen & SLEEPERS)
	:: seen & SLEEPERS ->
	   wakeups++;
	   asleep = 0;
	   if
	   :: may_freeze -> goto done
	   :: seen = (QUIET -> state : 0)
	   fi;
	   d_step { state = (state == seen -> state & ~SLEEPERS : state); seen = 0 }
	fi
}

/* As a fence does, until the page is idle or gone. */
active [WAITERS] proctype waiter()
{
	byte seen, count;

	do
	:: d_step { (state & PHASE) == LOADING || state & WRITING -> seen = state };
	   count = wakeups;
	   if
	   :: d_step { !((state ^ seen) & (PHASE | WRITING)) -> state = state | SLEEPERS };
	      d_step { asleep = asleep | (wakeups == count) << _pid; count = 0; seen = 0 };
	      !(asleep >> _pid & 1)
	   :: d_step { (state ^ seen) & (PHASE | WRITING) -> count = 0; seen = 0 }
	   fi
	:: else -> break
	od
}

#ifdef OMIT_KEEPING_AT_PUBLISH
#define KEPT 0
#else
#define KEPT (state & SLEEPERS)
#endif

active proctype loader()
{
	byte seen;

	if
	:: d_step { seen = state; state = KEPT | RESIDENT | PIN };
	   wake(true);
	   d_step { seen = state; state = state - PIN }
	:: d_step { seen = state; state = KEPT | RESIDENT | WRITING };
	   wake(false);
	   d_step { seen = state; state = state - WRITING }
	fi;
	wake(true);
done:
}

active proctype visitor()
{
	byte seen;

	if
	:: d_step { QUIET -> state = state + PIN };
	   d_step { seen = state; state = state - PIN };
#ifdef OMIT_SIGNAL_AT_UNPIN
	   state = state & ~SLEEPERS;
#else
	   wake(false);
#endif
	:: d_step { QUIET && !(state & PINS) -> seen = state; state = CLAIMED };
#ifndef OMIT_SIGNAL_AT_EVICTION
	   wake(false)
#endif
	fi;
done:
}
