/*
 * table.pml - One chain of the page table, with its frames evicted and reused at once.
 *
 * Follows src/table/table.c access for access. Each thread does what a miss does:
 * it looks a page up and, if that is absent, evicts any frame and enters it under
 * the new tag. Every load may be cancelled, as a stream's or a yielding one can.
 *
 * Claims: no tag is in two frames; no page drops out of the chain; a removed frame
 * is out of it; a lookup's answer was true at some moment; no walk waits.
 */
#ifndef THREADS
#define THREADS 2
#endif
#ifndef PINS
#define PINS 2 /* By all threads together. */
#endif
#ifndef FRAMES
#define FRAMES 2 /* At most 3. */
#endif
#define TAGS (FRAMES + 1)

/* A link: a change counter, a mark, a filter of two bits, and a frame number from 1. */
#define TARGET 3
#define FILTER 12
#define MARK 16
#define BIT(page) (4 << (page) % 2)
#ifdef OMIT_COUNTER
#define CHANGE 0
#else
#define CHANGE 32
#endif
#define relinked(link, to) ((link & ~(MARK | FILTER | TARGET)) + CHANGE | (to) & (FILTER | TARGET))
#define marked(link) (link + CHANGE | MARK)

mtype = { EMPTY, CLAIMED, AHEAD, CANCELLED, RESIDENT };
#define leaving(frame) (phase[frame] == CLAIMED || phase[frame] == CANCELLED)

/* links[0] is the bucket, and the rest are the frames' own. */
#define BUCKET 0
short links[FRAMES + 1];
mtype phase[FRAMES + 1];
byte tag[FRAMES + 1];

/* For the claims and the bounds only. */
byte holder[TAGS];     /* The frame that is entered under each tag and is not leaving, or 0. */
byte wanted[THREADS];  /* The tag of each thread's lookup. */
byte answers[THREADS]; /* A bit for each value that its holder has had during the lookup. */
byte pins;
hidden byte i, chained;

/* These three run inside one atomic step. */
inline set_holder(page, frame)
{
	holder[page] = frame;
	for (i : 0 .. THREADS - 1) {
		answers[i] = answers[i] | (answers[i] && wanted[i] == page) << frame
	};
	i = 0
}

/* Leaves a bit in @chained for each frame in the chain. */
inline check_chain()
{
	chained = 0;
	i = links[BUCKET] & TARGET;
	do
	:: i -> assert(!(chained >> i & 1)); chained = chained | 1 << i; i = links[i] & TARGET
	:: else -> break
	od;
	for (i : 0 .. TAGS - 1) {
		assert(!holder[i] || chained >> holder[i] & 1)
	};
	i = 0
}

inline begin_leaving(frame, how)
{
	phase[frame] = how;
	if
	:: holder[tag[frame]] == frame -> set_holder(tag[frame], 0)
	:: else
	fi
}

/* What the walk is for. It is written once, since Promela has no calls. */
mtype = { FIND, EVICT, INSERT, DROP };

proctype thread(byte me)
{
	mtype purpose;
	byte page, mine, from, found;
	short head, link, next;
	bool is_leaving, matches;

pin:
	atomic {
		if
		:: pins < PINS -> pins++
		:: else -> goto done
		fi;
		select (page : 0 .. TAGS - 1);
		purpose = FIND;
		wanted[me] = page;
		answers[me] = 1 << holder[page]
	};

#define SOUGHT (purpose == FIND -> page : tag[mine])
walk:	/* try_walk() */
	atomic {
		from = BUCKET; head = links[BUCKET]; link = head;
		next = 0; is_leaving = false; matches = false
	};
	do
	:: d_step { link & BIT(SOUGHT) -> found = link & TARGET; next = links[found] };
	   is_leaving = leaving(found);
	   matches = tag[found] == SOUGHT;
#ifndef OMIT_LINK_RECHECK
	   if
	   :: links[from] != link -> goto walk
	   :: else
	   fi;
#endif
	   if
	   :: is_leaving -> /* unlink_frame() */
#ifdef OMIT_HELP
		if
		:: found != mine -> goto walk
		:: else
		fi;
#endif
#ifndef OMIT_MARK
		if
		:: next & MARK
		:: d_step { !(next & MARK) && links[found] == next -> links[found] = marked(next) }
		:: else -> goto walk
		fi;
#endif
		if
		:: d_step {
			links[from] == link ->
			link = relinked(link, next);
			links[from] = link;
			head = (from == BUCKET -> link : head);
			check_chain();
			next = 0; is_leaving = false; matches = false
		   }
		:: else -> goto walk
		fi
	   :: !is_leaving && matches -> break
	   :: d_step { !is_leaving && !matches -> assert(!(next & MARK)); from = found; link = next }
	   fi
	:: d_step { !(link & BIT(SOUGHT)) -> found = 0 }; break
	od;

	atomic {
		from = 0; link = 0; next = 0; matches = false;
		if
		:: purpose == FIND ->
			assert(answers[me] >> found & 1);
			answers[me] = 0; wanted[me] = 0; head = 0;
			if
			:: found -> goto join
			:: else -> goto claim
			fi
		:: purpose == INSERT && !found -> goto insert
		:: purpose == INSERT && found -> head = 0; found = 0; goto drop
		:: else ->
			d_step { check_chain(); assert(!(chained >> mine & 1)); head = 0; found = 0 };
			if
			:: purpose == EVICT -> goto assign
			:: else -> phase[mine] = EMPTY; goto unpin
			fi
		fi
	};

join:	/* lfb_frame_cancel() */
	atomic {
		if
		:: phase[found] == AHEAD -> begin_leaving(found, CANCELLED)
		:: else
		fi
	};
	goto unpin;

claim:	/* lfb_residence_claim() */
	atomic {
		select (mine : 1 .. FRAMES);
		if
		:: phase[mine] == EMPTY -> phase[mine] = CLAIMED; goto assign
		:: phase[mine] == RESIDENT ->
			d_step { begin_leaving(mine, CLAIMED); purpose = EVICT };
			goto walk
		:: else -> goto unpin
		fi
	};

assign:	/* lfb_load_begin() */
	tag[mine] = page;
	d_step { phase[mine] = AHEAD; purpose = INSERT };
	goto walk;

insert:	/* lfb_table_insert() */
	links[mine] = relinked(links[mine], head);
	if
	:: d_step {
		links[BUCKET] == head ->
#ifdef OMIT_FILTER_UNION
		links[BUCKET] = relinked(head, BIT(page) | mine);
#else
		links[BUCKET] = relinked(head, head & FILTER | BIT(page) | mine);
#endif
		head = 0;
		if
		:: phase[mine] == AHEAD -> assert(!holder[page]); set_holder(page, mine) /* T3 */
		:: else
		fi;
		check_chain()
	   }
	:: else -> goto walk
	fi;
	if /* lfb_load_publish() */
	:: d_step { phase[mine] == AHEAD -> phase[mine] = RESIDENT }; goto unpin
	:: else
	fi;

drop:	/* lfb_residence_drop() */
	atomic { begin_leaving(mine, CLAIMED); purpose = DROP };
	goto walk;

unpin:
	atomic { purpose = FIND; page = 0; mine = 0; found = 0 };
	goto pin;
done:
}

/* The pool starts full, with every frame in the chain. */
init
{
	byte me;

	atomic {
		d_step {
			for (i : 1 .. FRAMES) {
				links[i - 1] = i | (i < FRAMES -> FILTER : BIT(i));
				phase[i] = RESIDENT; tag[i] = i; holder[i] = i
			};
			i = 0
		};
		for (me : 0 .. THREADS - 1) {
			run thread(me)
		}
	}
}
