/*
 * shadow.c - What PostgreSQL's clock would hold.
 *
 * The shadow is that clock, run on the same requests, with a seat for each frame. A seat is
 * vacant, or names a frame, or holds a ghost: a page that the pool has evicted. A seated page's
 * count is in its rank, where hits raise it. A page with no seat is an extra. So a hit on an extra
 * is a miss in the shadow, and a miss on a ghost is a hit there.
 *
 * An extra can always be had: if there is none, the shadow has no ghost either. The coming miss is
 * then a miss there too, and its hand can find the victim at once.
 *
 * The shadow is exact for one thread that pins one page at a time, in one partition with no
 * reclaimer, but for hits during a long sweep (A6) and ghosts that the history forgets. Anything
 * else only blurs it. A page that loses its seat in a race is still evicted from its queue, or by
 * the patrol.
 */
#include "policy/adaptive/extras.h"
#include "policy/adaptive/seats.h"

#define CALLS_PER_PATROL 4U

static uint32_t ghost_name(uint64_t hash)
{
	return GHOST | (uint32_t)hash % GHOST_USE;
}

static bool take_ghosts_seat(struct lfb_ranking *ranking, uint32_t frame_no, uint32_t seat)
{
	if (seat >= ranking->frame_count)
		return false;

	uint32_t ghost = load_relaxed(seat_at(ranking, seat));

	if ((ghost & (GHOST | (GHOST_USE - 1))) != ghost_name(hash_of(ranking, frame_no)) ||
	    !sit(ranking, seat, ghost, frame_no))
		return false;

	uint64_t word = lfb_ranking_word(ranking, frame_no);
	unsigned count = min_u32(shadow_count(word) + ghost_count(ghost), MAX_COUNT);

	if (!is_extra(word))
		lfb_ranking_set_rank(ranking, frame_no, word, IN_SHADOW(count) | own_rank(word));
	return true;
}

/* Whether a hand passes over it. @seat may be any number. */
static bool is_seat(const struct lfb_ranking *ranking, const struct queues *near, uint32_t seat)
{
	const struct lfb_hand *hand = near->hand;

	if (seat - hand->first_frame >= lfb_hand_frames(hand) && seat < ranking->frame_count)
		hand = queues_of(ranking, seat)->hand;
	return seat - hand->first_frame < lfb_hand_frames(hand);
}

static bool take_vacancy(const struct visit *visit, uint32_t frame_no)
{
	struct adaptive *self = visit->ranking->state;
	uint32_t turn = load_relaxed(&self->first_vacancy);

	if ((int32_t)(load_relaxed(&self->end_of_vacancies) - turn) <= 0 ||
	    !cas_relaxed(&self->first_vacancy, &turn, turn + 1))
		return false;

	uint32_t seat = load_relaxed(&self->vacancies[turn % MOST_VACANCIES]);

	return is_seat(visit->ranking, visit->queues, seat) &&
	       sit(visit->ranking, seat, VACANT, frame_no);
}

/* A seat that was left for this frame, or for no one. The shadow's miss is counted when it sits. */
static bool take_seat_left(struct visit *visit, uint32_t frame_no, uint32_t note)
{
	uint32_t seat = note ^ frame_no;

	bool found = (is_seat(visit->ranking, visit->queues, seat) &&
		      sit(visit->ranking, seat, VACANT, frame_no)) ||
		     take_vacancy(visit, frame_no);

	visit->credit += found;
	return found;
}

/* Returns the old note. */
static uint32_t begin_waiting(const struct lfb_ranking *ranking, uint32_t frame_no)
{
	uint32_t note = load_relaxed(seat_note(ranking, frame_no));

	store_relaxed(seat_note(ranking, frame_no), WAITING);
	return note;
}

/* A page may have left before it lined up, and the next in its frame have done so. */
static bool is_new(const struct lfb_ranking *ranking, uint32_t frame_no)
{
	uint32_t note = load_relaxed(seat_note(ranking, frame_no));

	return is_in_shadow(lfb_ranking_word(ranking, frame_no)) && !(note & SEATED) &&
	       note != WAITING;
}

void lfb_shadow_admit(struct lfb_ranking *ranking, const uint32_t *frames,
		      const uint32_t *ghost_seats, uint32_t count)
{
	struct visit visit = { ranking, queues_of(ranking, frames[0]), 0 };
	uint32_t standing[LFB_MOST_LINED_UP], standing_count = 0;

	lfb_shadow_prefetch_line(visit.queues, count);
	for (uint32_t i = 0; i < count; i++) {
		if (!is_new(ranking, frames[i]))
			continue;

		uint32_t note = begin_waiting(ranking, frames[i]);

		if (take_ghosts_seat(ranking, frames[i], ghost_seats[i])) {
			visit.credit -= lfb_worth_of_a_miss(visit.queues);
			if (is_seat(ranking, visit.queues, note ^ frames[i]))
				list_vacancy(ranking, note ^ frames[i]);
		} else if (!take_seat_left(&visit, frames[i], note)) {
			standing[standing_count++] = frames[i];
		}
	}
	lfb_shadow_find_seats(&visit, standing, standing_count);
}

void lfb_shadow_readmit(struct lfb_ranking *ranking, unsigned partition, const uint32_t *frames,
			uint32_t count)
{
	struct adaptive *self = ranking->state;
	struct visit visit = { ranking, &self->queues[partition], 0 };
	uint32_t standing[LFB_MOST_LINED_UP], standing_count = 0;

	for (uint32_t i = 0; i < count; i++)
		__builtin_prefetch(seat_note(ranking, frames[i]), 1);
	lfb_shadow_prefetch_line(visit.queues, count);
	for (uint32_t i = 0; i < count; i++) {
		uint32_t note = begin_waiting(ranking, frames[i]);

		/* A ring's page never had a seat, and one whose seat is kept has saved no miss. */
		if (note & SEATED)
			visit.credit += lfb_worth_of_a_miss(visit.queues);
		if (!take_seat_left(&visit, frames[i], note))
			standing[standing_count++] = frames[i];
	}
	lfb_shadow_find_seats(&visit, standing, standing_count);
}

uint32_t lfb_shadow_leave(struct lfb_ranking *ranking, uint32_t frame_no, uint64_t hash,
			  uint64_t last, bool replaced)
{
	uint32_t note = load_relaxed(seat_note(ranking, frame_no)), seat = note - SEATED;
	uint32_t sitter = frame_no + 1;
	uint32_t ghost = ghost_name(hash) + shadow_count(last) * GHOST_USE;

	if (!(note & SEATED) && note != WAITING)
		return NO_GHOST;

	bool had_seat = note != WAITING && !is_extra(last) &&
			cas_relaxed(seat_at(ranking, seat), &sitter, replaced ? ghost : VACANT);

	store_relaxed(seat_note(ranking, frame_no),
		      had_seat && !replaced ? seat ^ frame_no : NO_SEAT);
	return had_seat && replaced ? seat : NO_GHOST;
}

bool lfb_shadow_is_waiting(const struct lfb_ranking *ranking, uint32_t frame_no)
{
	return load_relaxed(seat_note(ranking, frame_no)) == WAITING;
}

static bool has_seat_or_turn(const struct lfb_ranking *ranking, const struct queues *queues,
			     uint32_t frame_no)
{
	uint32_t note = load_relaxed(seat_note(ranking, frame_no));

	if (note & SEATED)
		return is_seat(ranking, queues, note - SEATED) &&
		       load_relaxed(seat_at(ranking, note - SEATED)) == frame_no + 1;
	return note == WAITING && lfb_shadow_waiters(queues) > 0;
}

void lfb_shadow_patrol(struct lfb_ranking *ranking, struct queues *queues)
{
	uint64_t calls = add_relaxed(&queues->patrol, 1);

	if (calls % CALLS_PER_PATROL)
		return;

	uint32_t frame_no = lfb_hand_frame(queues->hand, calls / CALLS_PER_PATROL);
	uint64_t word = lfb_ranking_word(ranking, frame_no);

	if (lfb_word_idle(word) &&
	    (is_extra(word) || (!has_seat_or_turn(ranking, queues, frame_no) &&
				lfb_ranking_set_rank(ranking, frame_no, word, own_rank(word)))))
		lfb_extras_mark(ranking, NULL, frame_no, word);
}
