/* seats.h - The shadow's seats, for shadow.c and shadow_hand.c. */
#ifndef LFB_POLICY_ADAPTIVE_SEATS_H
#define LFB_POLICY_ADAPTIVE_SEATS_H

#include "policy/adaptive/credit.h"
#include "policy/adaptive/shadow.h"

/* A seat is VACANT; or a frame's number + 1; or GHOST, a count and some bits of the tag's hash. */
#define VACANT 0U
#define GHOST (1U << 31)
#define GHOST_USE (1U << 28)

/*
 * A frame's note is SEATED and a seat's number, which an extra has since lost; or one of the next
 * two; or a seat that was left vacant for the frame's next page. That is XORed with the frame's
 * number, so a new frame has one of its own.
 */
#define SEATED (1U << 31)
#define NO_SEAT (SEATED - 1)
#define WAITING (SEATED - 2)

/* One call's work in a partition, and the credit that it has yet to pay in there. */
struct visit {
	struct lfb_ranking *ranking;
	struct queues *queues;
	int64_t credit;
};

static inline _Atomic uint32_t *seat_at(const struct lfb_ranking *ranking, uint32_t seat)
{
	const struct adaptive *self = ranking->state;

	return &self->seats[seat];
}

static inline _Atomic uint32_t *seat_note(const struct lfb_ranking *ranking, uint32_t frame_no)
{
	const struct adaptive *self = ranking->state;

	return &self->notes[frame_no].seat;
}

static inline unsigned ghost_count(uint32_t ghost)
{
	return (ghost - GHOST) / GHOST_USE;
}

static inline bool is_in_shadow(uint64_t word)
{
	return lfb_word_resident(word) && !is_extra(word);
}

/*
 * Gives the frame's page a seat, if that still holds @sitter. If the page no longer waits, the seat
 * is left vacant: the frame may have two turns in line, for two pages.
 */
static inline bool sit(struct lfb_ranking *ranking, uint32_t seat, uint32_t sitter,
		       uint32_t frame_no)
{
	if (!cas_relaxed(seat_at(ranking, seat), &sitter, frame_no + 1))
		return false;
	if (!cas_relaxed(seat_note(ranking, frame_no), &(uint32_t){ WAITING }, SEATED | seat))
		cas_relaxed(seat_at(ranking, seat), &(uint32_t){ frame_no + 1 }, VACANT);
	return true;
}

/*
 * The hand that made a vacancy is a lap from it, and until it is filled, some partition has an
 * extra too many. A race or a full list only loses one.
 */
static inline void list_vacancy(const struct lfb_ranking *ranking, uint32_t seat)
{
	struct adaptive *self = ranking->state;

	if (load_relaxed(&self->end_of_vacancies) - load_relaxed(&self->first_vacancy) <
	    MOST_VACANCIES)
		store_relaxed(
			&self->vacancies[add_relaxed(&self->end_of_vacancies, 1) % MOST_VACANCIES],
			seat);
}

static inline void pay_in(struct visit *visit)
{
	if (visit->credit)
		lfb_credit_add(visit->queues, visit->credit);
	visit->credit = 0;
}

/* In shadow_hand.c. The pages, whose notes say WAITING, get seats now or later. It pays in. */
void lfb_shadow_find_seats(struct visit *visit, const uint32_t *frames, uint32_t count);
void lfb_shadow_prefetch_line(const struct queues *queues, uint32_t count);

#endif
