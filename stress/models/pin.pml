/*
 * pin.pml - Pins and views against write-back and eviction, on one frame.
 *
 * Follows src/access/hit.c, load.c and view.c, src/frame/frame.c, src/resize/ and
 * src/io/writeback.c. The generation has one bit, so it wraps at every second
 * eviction. The rest of the pool is one step, which changes a page that this frame
 * does not have.
 *
 * Claims: a pin gets the page it asked for, with every change made so far; a write
 * takes a whole image; a valid view was whole, right and current.
 */
#ifndef LIVES
#define LIVES 2 /* Evictions in all. */
#endif
#ifndef WRITERS
#define WRITERS 1
#endif

/* The state word. */
#define PIN 1
#define PINS 3
#define EXCLUSIVE 4
#define DIRTY 8
#define WRITING 16
#define PHASE 96
#define CLAIMED 0
#define LOADING 32
#define RESIDENT 64
#define RETIRED 96
#define GENERATION 128

#define idle(word) ((word & (PHASE | PINS | WRITING)) == RESIDENT)
#define readable(word) ((word & (PHASE | EXCLUSIVE)) == RESIDENT)
#define whole(page) (front == newest[page] && back == newest[page])

byte state = RESIDENT, version;
bit tag;
/* Contents are the page number plus twice the number of changes. A copy takes two steps. */
byte front, back;
byte disk[2] = { 0, 1 };

/* For the claims and the bounds only. */
byte newest[2] = { 0, 1 };
byte lives;

inline choose(page)
{
	if
	:: page = 0
	:: page = 1
	fi
}

/* lfb_pin(LFB_EXCLUSIVE), a change, lfb_mark_dirty() and lfb_unpin(). */
active [WRITERS] proctype writer()
{
	bit page;
	byte seen;

	choose(page);
end:
again:
	atomic { (state & (PHASE | EXCLUSIVE | WRITING)) == RESIDENT -> seen = state };
	if
	:: tag == page
	:: atomic { tag != page -> seen = 0; goto again }
	fi;
	atomic {
		if
		:: state == seen -> state = seen + PIN + EXCLUSIVE; seen = 0
		:: else -> seen = 0; goto again
		fi
	};
#ifndef OMIT_TAG_RECHECK
	if
	:: tag != page -> state = state - PIN - EXCLUSIVE; goto again /* F3 */
	:: else
	fi;
#endif
	atomic { assert(whole(page)); front = front + 2 };
	atomic { back = back + 2; newest[page] = newest[page] + 2 };
	state = state | DIRTY;
#ifndef OMIT_BUMP_AT_UNLATCH
	version++;
#endif
	state = state - PIN - EXCLUSIVE
}

/* lfb_view_begin(), a copy and lfb_view_valid(). */
active proctype viewer()
{
	bit page;
	byte began, copied_front, copied_back, current;

	choose(page);
	began = version;
	if
	:: readable(state)
	:: else -> goto invalid
	fi;
	if
	:: tag == page
	:: else -> goto invalid
	fi;
	copied_front = front;
	copied_back = back;
	atomic {
		current = newest[page];
#ifndef OMIT_WORD_IN_VALIDATION
		if
		:: readable(state)
		:: else -> goto invalid
		fi
#endif
	};
	if
	:: atomic { version == began -> assert(copied_front == current && copied_back == current) }
	:: version != began
	fi;
invalid:
	atomic { page = 0; began = 0; copied_front = 0; copied_back = 0; current = 0 }
}

/* Ends with a pin, as lfb_load_publish() does, and gives it up. */
inline load()
{
	choose(tag);
	state = state & GENERATION | LOADING;
	front = disk[tag];
	back = disk[tag];
	state = state & GENERATION | RESIDENT | PIN;
	atomic { assert(state & EXCLUSIVE || whole(tag)); state = state - PIN }
}

/* A shrink takes the frame's memory, which then shows no page's contents; a growth follows. */
inline retire_and_revive()
{
	state = state & GENERATION | RETIRED;
	front = 255;
	back = 255;
	state = state & GENERATION | CLAIMED
}

/*
 * lfb_sweep_take() and then a miss's load. Its CASes rest on nothing but the word, so
 * each is one step, and one evictor does all that several could.
 */
active proctype evictor()
{
end:	do
	:: d_step { idle(state) && state & DIRTY -> state = state | WRITING };
	   disk[tag] = front;
	   d_step { assert(back == disk[tag]); state = state & ~(WRITING | DIRTY) }
	:: d_step {
		idle(state) && !(state & DIRTY) && lives < LIVES ->
		state = (state & GENERATION ^ GENERATION) | CLAIMED;
		lives++
	   };
#ifndef OMIT_BUMP_AT_EVICTION
	   version++;
#endif
	   if
	   :: retire_and_revive()
	   :: skip
	   fi;
	   load()
	od
}

/* A CLAIMED frame's page may be loaded, changed and written through another frame. */
active proctype elsewhere()
{
	bit page;

end:	atomic {
		if
		:: (state & PHASE) == CLAIMED || (state & PHASE) == RETIRED -> choose(page)
		:: else -> page = !tag
		fi;
		disk[page] = disk[page] + 2;
		newest[page] = newest[page] + 2;
		page = 0
	}
}
