/*
 * claim.pml - A checkpoint's blind claim, against pins and every step of a frame's life.
 *
 * Follows src/frame/frame.c and src/residence/residence.c. The frame has no generation here, so a
 * checkpoint may come with any tag at any time. latch.pml has the wait for a writer that follows.
 *
 * Claims: WRITING has one holder, and shows exactly while it has one (F5); a claim that succeeds
 * is of the dirty page that was asked for, which stays; it fails only to another holder, never
 * to a pin.
 */
#ifndef CHECKPOINTS
#define CHECKPOINTS 2
#endif

/* The state word. */
#define PIN 1
#define DIRTY 2
#define WRITING 4
#define PHASE 56
#define EMPTY 0
#define CLAIMED 8
#define LOADING 16
#define RESIDENT 24
#define FENCED 32

#define in_phase(phase) ((state & PHASE) == phase)
#define IDLE ((state & (PHASE | PIN | WRITING)) == RESIDENT)

byte state = RESIDENT | DIRTY;
bit tag;
byte holders; /* For the claims only. */

/* What each step keeps of the word. */
#ifdef OMIT_KEEPING_AT_TAKE
#define AT_TAKE 0
#else
#define AT_TAKE WRITING
#endif
#ifdef OMIT_KEEPING_AT_ENTER
#define AT_ENTER 0
#else
#define AT_ENTER WRITING
#endif
#ifdef OMIT_KEEPING_AT_PUBLISH
#define AT_PUBLISH 0
#else
#define AT_PUBLISH WRITING
#endif
#ifdef OMIT_KEEPING_AT_DROP
#define AT_DROP 0
#else
#define AT_DROP WRITING
#endif
#ifdef OMIT_KEEPING_AT_UNFENCE
#define AT_UNFENCE DIRTY
#else
#define AT_UNFENCE (DIRTY | WRITING)
#endif

#ifdef OMIT_STREAM_BACKING_OUT
#define BARS_STREAM 0
#else
#define BARS_STREAM WRITING
#endif
#ifdef OMIT_PHASE_CHECK
#define WANTED ((state & DIRTY) != 0)
#else
#define WANTED (in_phase(RESIDENT) && state & DIRTY)
#endif

/* lfb_frame_end_io() */
inline end_io(also)
{
	d_step {
		assert(holders == 1 && (state & (WRITING | also)) == (WRITING | also));
		holders--;
		state = state - (WRITING | also)
	}
}

/* lfb_frame_claim_for_checkpoint(), and the write. */
active [CHECKPOINTS] proctype checkpoint()
{
	bit page, good;
	byte seen;

	if
	:: page = 0
	:: page = 1
	fi;
#ifdef OMIT_BLIND_CLAIM
	d_step { WANTED && !(state & WRITING) -> seen = state };
	if
	:: d_step { state == seen -> state = state | WRITING; holders++ }
	:: d_step { state != seen -> assert((state ^ seen) != PIN) }; goto done
	fi;
#else
	if
	:: d_step { !(state & WRITING) -> state = state | WRITING; holders++ }
	:: d_step { state & WRITING -> assert(holders == 1) }; goto done
	fi;
#endif
	good = WANTED;
#ifndef OMIT_TAG_CHECK
	good = good && tag == page;
#endif
	if
	:: good ->
	   assert(in_phase(RESIDENT) && state & DIRTY && tag == page);
	   end_io(DIRTY)
	:: else -> end_io(0)
	fi;
done:
}

/* It never stops. A writer is a pin that leaves the page dirty. */
active proctype pinner()
{
end:	do
	:: d_step { in_phase(RESIDENT) -> state = state + PIN };
	   if
	   :: d_step { !(state & WRITING) -> state = state | DIRTY }
	   :: skip
	   fi;
	   state = state - PIN
	od
}

/* Whoever owns the frame next: an evictor, a miss, a stream or a fence. */
active proctype owner()
{
end:	do
	:: d_step { IDLE && state & DIRTY -> state = state | WRITING; holders++ };
	   end_io(DIRTY)
	:: d_step { IDLE -> state = state - RESIDENT + FENCED };
	   if
	   :: state = state & AT_UNFENCE | RESIDENT
	   :: goto drop
	   fi
	:: if
	   :: d_step { IDLE && !(state & DIRTY) -> state = CLAIMED }
	   :: d_step { in_phase(EMPTY) -> state = state & AT_TAKE | CLAIMED }
	   fi;
	   if
	   :: tag = 0
	   :: tag = 1
	   fi;
	   state = state & AT_ENTER | LOADING;
	   if
	   :: state = state & AT_PUBLISH | RESIDENT
	   :: state = state & AT_PUBLISH | RESIDENT | DIRTY /* With its first change. */
	   :: d_step { !(state & BARS_STREAM) -> state = RESIDENT | WRITING; holders++ };
	      end_io(0)
	   :: skip;
drop:	      state = state & AT_DROP | CLAIMED;
	      state = state & AT_DROP | EMPTY
	   fi
	od
}
