/*
 * bias.pml - Shared pins in their workers' slots, and how a writer or an evictor ends them.
 *
 * Follows include/lfbuf_inline.h and src/frame/bias.c. The frame has no generation here, so every
 * stale CAS that could succeed does. latch.pml has the waits between counted pins.
 *
 * Claims: a writer is alone; a pinned page is not evicted, and is the page that was asked for; a
 * writer that sleeps for a slot is woken.
 */
#ifndef READERS
#define READERS 2
#endif
#ifndef PINS
#define PINS 2 /* By each reader. */
#endif

mtype = { PLAIN, OPENING, BIASED, DRAINING };

/* The state word. */
mtype bias = BIASED;
byte sharers;
bit claimed, exclusive, writer_waiting, sleepers;

bit page, asleep;
byte version;
byte slot[READERS]; /* One more than a version, or 0. */
byte scanners, wakeups;
byte readers; /* For the claims only. */

inline clear_slot()
{
	slot[_pid] = 0;
#ifndef OMIT_WAKE_AFTER_SLOT
	if
	:: sleepers -> d_step { wakeups++; asleep = 0 }
	:: else
	fi
#endif
}

inline read()
{
	atomic { assert(!exclusive && !claimed && page == wanted); readers++ };
	readers--
}

/* lfb_bias_offer(), under a counted shared latch. */
inline offer()
{
	if
	:: d_step { (bias == PLAIN || bias == DRAINING) && !writer_waiting ->
		before = bias;
#ifndef OMIT_OPENING
		bias = OPENING
#endif
	   };
#ifndef OMIT_SCANNER_CHECK
	   held = scanners > 0;
#endif
	   d_step { bias = (held -> before : BIASED); held = 0; before = 0 }
	:: skip
	fi
}

inline scan()
{
	seen = version;
	for (i : 0 .. READERS - 1) { held = held | slot[i] == seen + 1 };
	atomic { i = 0; seen = 0 }
}

/* lfb_bias_drain(). Leaves held set if the page may be in a slot. */
inline drain()
{
	scanners++;
	if
	:: d_step { bias == BIASED || bias == DRAINING ->
#ifndef OMIT_CLOSING
		bias = DRAINING
#endif
	   };
	   scan();
	   atomic { bias = (!held && bias != OPENING && bias != PLAIN -> PLAIN : bias) }
	:: d_step { bias == PLAIN || bias == OPENING -> held = bias == OPENING }
	fi;
	scanners--
}

active [READERS] proctype reader()
{
	bit wanted, held;
	byte pins, seen;
	mtype before;

	for (pins : 1 .. PINS) {
		if
		:: d_step { bias == BIASED -> seen = version; wanted = page };
		   slot[_pid] = seen + 1;
#ifndef OMIT_SECOND_LOOK
		   held = bias != BIASED;
#endif
#ifndef OMIT_VERSION_CHECK
		   held = held | version != seen;
#endif
		   seen = 0;
		   if
		   :: held -> held = 0
		   :: else -> read()
		   fi;
		   clear_slot()
		:: d_step { !claimed && !exclusive && !writer_waiting -> sharers++; wanted = page };
		   offer();
		   read();
		   sharers--
		:: break
		fi;
		wanted = 0
	}
}

active proctype writer()
{
	bit held;
	byte i, seen, ticket;

	d_step { !claimed -> writer_waiting = 1 };
	do
	:: d_step { !sharers && bias == PLAIN -> exclusive = 1; writer_waiting = 0 };
	   break
	:: !sharers && bias != PLAIN ->
	   drain();
	   if
	   :: held -> /* lfb_bias_wait() */
	      d_step { ticket = wakeups; held = 0 };
	      sleepers = 1;
	      scan();
	      d_step { asleep = held && wakeups == ticket; held = 0; ticket = 0 };
	      !asleep
	   :: else
	   fi
	od;
	atomic { assert(!readers); version++ };
	d_step { exclusive = 0; sleepers = 0 }
}

active proctype evictor()
{
	bit held;
	byte i, seen;

	drain();
	held = 0;
	if
	:: d_step { !sharers && !exclusive && !writer_waiting && bias == PLAIN -> claimed = 1 };
	   d_step { assert(!readers); page = !page; version++ };
	   claimed = 0
	:: skip
	fi;
	drain() /* As a fence that is refused. */
}
