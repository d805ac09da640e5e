/*
 * queue.pml - The freelist's queue, with two producers and two consumers.
 *
 * Follows src/freelist/queue.c access for access. The queue has two cells and batches
 * have one or two values. Positions have 8 bits and start just short of wrapping.
 *
 * Claims: values come out once each, in the order they went in; "full" and "empty"
 * were true at some moment; no thread waits.
 */
#ifndef PUSHES
#define PUSHES 2 /* Calls, by all producers together. */
#endif
#ifndef POPS
#define POPS 2
#endif
#define CAPACITY 2
#define START 254

#define comes_after(a, b) ((a - b - 1 & 255) < 127)
/* A lap is kept as its first position. */
#define lap_of(position) ((position) & 255 & ~(CAPACITY - 1))
#define at(position) ((position) % CAPACITY)

/* A cell is one word: a value above a lap. */
#define cell_of(value, position) (value << 8 | lap_of(position))
#define lap(cell) (cell & 255)
#define value(cell) (cell >> 8)

short cells[CAPACITY] = START - CAPACITY;
byte head = START, tail = START;

/* For the claims and the bounds only: what an ideal queue would hold. */
byte oldest = 1, unused = 1;
byte pushes, pops;
#define DEPTH (unused - oldest)

inline begin(calls, most)
{
	if
	:: calls < most -> calls++
	:: else -> goto done
	fi;
	select (count : 1 .. 2)
}

/* lfb_queue_push(). Values are numbered as they go in. */
active [2] proctype producer()
{
	byte count, position, seen_tail, limit;
	short cell;

push:
	atomic { begin(pushes, PUSHES); position = tail; seen_tail = tail };
	limit = (head + CAPACITY) & 255;
	do
	:: d_step { count -> cell = cells[at(position)] };
	   if
	   :: d_step { /* Q3 */
		!comes_after(lap_of(position), lap(cell)) ->
		cell = 0;
		seen_tail = tail;
#ifdef OMIT_SKIP_PAST_TAIL
		position = seen_tail
#else
		position = (comes_after(seen_tail, position) -> seen_tail : position + 1 & 255)
#endif
	      }
	   :: else ->
#ifndef OMIT_HEAD_CHECK
		if /* Q2 */
		:: comes_after(limit, position)
		:: atomic {
			!comes_after(limit, position) ->
			limit = (head + CAPACITY) & 255;
			if
			:: comes_after(limit, position)
			:: else -> assert(DEPTH == CAPACITY); break
			fi
		   }
		fi;
#endif
		d_step {
			if
			:: cells[at(position)] == cell ->
				assert(DEPTH < CAPACITY);
				cells[at(position)] = cell_of(unused, position);
				unused++; count--; position = position + 1 & 255
			:: else
			fi;
			cell = 0
		}
	   fi
	:: !count -> break
	od;
	/* Its failed CASes only read the tail again, so the loop is one step. */
	atomic {
		tail = (comes_after(position, seen_tail) && comes_after(position, tail) -> position : tail);
		count = 0; position = 0; seen_tail = 0; limit = 0; cell = 0
	};
	goto push;
done:
}

/* lfb_queue_pop() */
active [2] proctype consumer()
{
	byte count, seen_head, found, values[2];

pop:
	atomic { begin(pops, POPS) };
again:
	atomic { seen_head = head; found = 0; values[0] = 0; values[1] = 0 };
#define CELL cells[at(seen_head + found)]
#define LAP lap_of(seen_head + found)
	do
	:: d_step { found < count && lap(CELL) == LAP -> values[found] = value(CELL); found++ }
	:: d_step { !found && comes_after(LAP, lap(CELL)) -> assert(DEPTH == 0) }; goto popped
#ifdef OMIT_RETRY_WHEN_LAPPED
	:: d_step { !found && comes_after(lap(CELL), LAP) -> assert(DEPTH == 0) }; goto popped
#else
	:: !found && comes_after(lap(CELL), LAP) -> goto again
#endif
	:: else -> break
	od;
	if
	:: d_step {
		head == seen_head ->
		head = seen_head + found & 255;
		assert(values[0] == oldest && (found == 1 || values[1] == oldest + 1));
		oldest = oldest + found
	   }
	:: else -> goto again
	fi;
popped:
	atomic { count = 0; seen_head = 0; found = 0; values[0] = 0; values[1] = 0 };
	goto pop;
done:
}
