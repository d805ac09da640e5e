/*
 * latch.pml - Latches, the line for them, and sleeping on a frame's futex.
 *
 * Follows src/frame/latch.c, turns.c and wait.c. Each thread is a reader, a writer, an
 * upgrader, a cleaner, a viewer or a checkpoint, in every combination. A CAS loop is one
 * step, since a failed CAS changes nothing. bias.pml has the pins in slots.
 *
 * Claims: a writer is alone, and the page is still while it is written back; no newcomer
 * passes the first in line once that has announced itself; every thread finishes, so no
 * wake-up is lost; no flag is left set, SLEEPERS included. A waker that freezes for good
 * costs no one a wake-up but those whose wait it ended.
 */
#ifndef THREADS
#define THREADS 3 /* At most 7. */
#endif

/* The state word. */
#define PIN 1
#define PINS 7
#define SHARER 8
#define SHARERS 56
#define EXCLUSIVE 64
#define WRITER_WAITING 128
#define UPGRADING 256
#define CLEANUP 512
#define SLEEPERS 1024
#define WRITING 2048
#define OWED 4096
#define BARS_SHARED (EXCLUSIVE | WRITER_WAITING | UPGRADING)
#define BARS_EXCLUSIVE (EXCLUSIVE | SHARERS | WRITING)
#define QUIET (!(state & (EXCLUSIVE | WRITING | OWED | UPGRADING | CLEANUP)))

#ifdef OMIT_HEEDING_OWED
#define BARS_NEWCOMERS 0
#else
#define BARS_NEWCOMERS OWED
#endif
/* A writer further back in the line may have left WRITER_WAITING. */
#ifdef OMIT_PASSING_WRITER_WAITING
#define BARS_FIRST_SHARER BARS_SHARED
#else
#define BARS_FIRST_SHARER (EXCLUSIVE | UPGRADING)
#endif

short state;
byte wakeups;
byte asleep; /* The kernel's queue: a bit a thread. */

/* The line. No two tickets share a bell, so each is rung at most once. */
byte drawn, served, rung;

/* For the claims only. */
byte readers, writers, finished;
bit frozen;

/* lfb_frame_wait(), after its spin. It sleeps while the @watched bits are as in seen. */
inline wait(watched)
{
	count = wakeups;
	if
	:: d_step { !((state ^ seen) & (watched)) -> state = state | SLEEPERS; seen = 0 };
#ifdef OMIT_EARLY_COUNT
	   count = wakeups;
#endif
	   d_step { asleep = asleep | (wakeups == count) << _pid; count = 0 };
	   !(asleep >> _pid & 1)
	:: d_step { (state ^ seen) & (watched) -> seen = 0; count = 0 }
	fi
}

/* lfb_frame_rouse() */
inline rouse()
{
	wakeups++;
	asleep = 0
}

/* lfb_frame_wake_and_tidy() has two halves. Without the switches, the signal is the first. */
#ifdef OMIT_SIGNALLING_FIRST
#define begin_wake() state = state & ~SLEEPERS
#define end_wake() rouse()
#else
#define begin_wake() rouse()
#define end_wake() tidy()
#endif

/* Its CAS is tried once. */
inline tidy()
{
#ifdef OMIT_QUIET_WORD
	state = state & ~SLEEPERS
#else
	seen = (QUIET -> state : 0);
	d_step { state = (state == seen -> state & ~SLEEPERS : state); seen = 0 }
#endif
}

/* Subtracts @amount from the word, and calls lfb_frame_wake(). */
inline leave_and_wake(amount)
{
	if
	:: d_step { !(state & SLEEPERS) -> state = state - (amount) }
	:: d_step { state & SLEEPERS -> state = state - (amount) };
	   begin_wake();
	   end_wake()
	fi
}

/* The same, but it freezes halfway. Those asleep at its release are excused: they wake at once. */
inline leave_and_freeze(amount)
{
	d_step { state & SLEEPERS && !frozen -> state = state - (amount); frozen = 1; rouse() };
	begin_wake()
}

#ifdef OMIT_WAKE_FOR_UPGRADE
#define SHARERS_ALLOWED 0
#else
#define SHARERS_ALLOWED (state & UPGRADING -> SHARER : 0)
#endif

#ifdef OMIT_TIDYING_AT_UNPIN
#define LEFT_OVER false
#else
#define LEFT_OVER QUIET
#endif

/* lfb_latch_leave() and lfb_latch_wake(), which reads the word afresh. */
inline leave()
{
	if
	:: d_step { !(state & SLEEPERS) -> state = state - hold }
	:: d_step { state & SLEEPERS -> state = state - hold };
	   if
	   :: hold & SHARERS && (state & SHARERS) <= SHARERS_ALLOWED ||
	      state & CLEANUP && (state & PINS) == PIN || LEFT_OVER -> rouse(); tidy()
	   :: else
	   fi
	fi
}

inline pin()
{
	d_step { state = state + PIN; hold = PIN }
}

/* Ends take(). Its CAS clears the @announcement, whoever made it. */
inline gain(gained, announcement)
{
#ifdef OMIT_CLEARING_OWED
	state = state + (gained) & ~((announcement) & ~OWED);
#else
	state = state + (gained) & ~(announcement);
#endif
	hold = hold + (gained);
	announced = 0
}

/* take(), with SLEEPS. */
inline take(watched, wanted, gained, announcement, only_one)
{
	do
	:: d_step { (state & (watched)) == wanted -> gain(gained, announcement) };
	   break
	:: atomic {
		(state & (watched)) != wanted ->
		if
		:: only_one && !announced && state & (announcement) -> goto unpin /* -EDEADLK */
		:: else -> announced = 1; state = state | announcement; seen = state
		fi
	   };
	   wait(watched | announcement)
	od
}

/* lfb_turn_wait(). Its look and its sleep are two steps, and the bell's count guards the gap. */
inline wait_for_turn()
{
	d_step { ticket = drawn; drawn++ };
	if
	:: d_step { served == ticket -> ticket = 0 }
	:: served != ticket;
	   d_step { rung >> ticket & 1 -> assert(served == ticket); ticket = 0 }
	fi
}

/* lfb_turn_pass() */
inline pass_turn()
{
#ifdef OMIT_SERVING_FIRST
	announced = drawn != served + 1;
	d_step { served++; ticket = served };
#else
	d_step { served++; ticket = served };
	announced = drawn != ticket;
#endif
#ifndef OMIT_BELL
	d_step { rung = rung | announced << ticket; announced = 0; ticket = 0 }
#endif
}

/*
 * lfb_latch_acquire(). A newcomer may stop spinning at any time that it is barred. A writer may also
 * do so unannounced, on a free latch, when it has lost too many CASes.
 */
inline acquire(bars, bars_first, gained, announcement)
{
	do
	:: d_step {
		!(state & (bars | BARS_NEWCOMERS)) ->
		assert(!(state & OWED));
		gain(gained, announcement)
	   };
	   break
	:: if
	   :: d_step { state & (bars | BARS_NEWCOMERS) -> state = state | announcement }
	   :: gained == EXCLUSIVE
	   fi;
	   if
	   :: skip
	   :: wait_for_turn();
	      take(bars_first, 0, gained, OWED | announcement, false);
	      pass_turn();
	      break
	   fi
	od
}

inline read()
{
	atomic { assert(!writers); readers++ };
	readers--
}

inline write()
{
	atomic { assert(!readers && !writers); writers++ };
	writers--
}

inline wait_for_writer()
{
	do
	:: d_step { state & EXCLUSIVE -> seen = state }; wait(EXCLUSIVE)
	:: else -> break
	od
}

active [THREADS] proctype thread()
{
	short seen, hold;
	byte count, ticket;
	bit announced;

	if
	:: pin();
	   acquire(BARS_SHARED, BARS_FIRST_SHARER, SHARER, 0);
	   read();
	   if
	   :: goto unpin
	   :: take(BARS_EXCLUSIVE, SHARER, EXCLUSIVE - SHARER, UPGRADING, true)
	   fi
	:: pin();
	   acquire(BARS_EXCLUSIVE, BARS_EXCLUSIVE, EXCLUSIVE, WRITER_WAITING)
	:: pin();
	   take(PINS | WRITING, PIN, EXCLUSIVE, CLEANUP, true)
	:: pin(); /* view_by_pinning() */
	   wait_for_writer();
	   goto unpin
	:: d_step { !(state & WRITING) -> state = state | WRITING }; /* C3 */
	   wait_for_writer();
	   read();
#ifdef OMIT_WAKE_AFTER_WRITE_BACK
	   state = state - WRITING;
#else
	   leave_and_wake(WRITING);
#endif
	   goto done
	fi;
	write();
	if
	:: leave_and_wake(EXCLUSIVE - SHARER); hold = PIN + SHARER /* A downgrade. */
	:: leave_and_wake(hold); goto done
	:: leave_and_freeze(hold); goto done
	fi;
unpin:
	leave();
done:
	atomic {
		hold = 0;
		finished++;
		assert(finished < THREADS || state == 0 || frozen && state == SLEEPERS)
	}
}
