/*
 * shadow_hand.c - The shadow's hand, and the line of pages that wait for it to find them seats.
 *
 * A clock may go round six times for one page, which is too long for a miss (A6). So pages wait in
 * line, and each moves the hand only so far. They are still seated in order. The line also lets one
 * core seat a batch, where many would fight over the same few cache lines.
 *
 * A place in line holds its turn's number beside the frame's, so one that is late can be told.
 */
#include "policy/adaptive/extras.h"
#include "policy/adaptive/seats.h"

#define STEPS_PER_PAGE 256U
#define LEAST_STEPS 1024U
/* A late place is given up once so many wait behind it, since its thread may be frozen. */
#define PATIENCE (2 * MOST_SEATED_AT_ONCE)
#define PREFETCH_SEATS 16U
#define PREFETCH_NOTES 6U
#define SEATS_PER_CACHE_LINE 16U
#define PLACES_PER_CACHE_LINE 8U

static size_t line_bytes(const struct queues *queues)
{
	return ((size_t)queues->line_mask + 1) * sizeof(*queues->line);
}

int lfb_shadow_open(struct queues *queues)
{
	uint32_t frames = lfb_hand_frames(queues->hand);
	uint32_t longest = frames / (STEPS_PER_PAGE / (MAX_COUNT + 1)) + 2 * PATIENCE;

	queues->seat_count = frames;
	queues->line_mask = (UINT32_C(1) << log2_ceil(longest)) - 1;
	queues->line = lfb_map(line_bytes(queues));
	return queues->line ? 0 : -ENOMEM;
}

void lfb_shadow_close(struct queues *queues)
{
	lfb_unmap((void *)queues->line, line_bytes(queues));
}

static bool is_frame(uint32_t sitter)
{
	return sitter != VACANT && !(sitter & GHOST);
}

/* What the hand does at a seat that held @sitter. Returns whether that is now vacant. */
static bool pass_over(struct lfb_ranking *ranking, struct queues *queues, uint32_t seat,
		      uint32_t sitter, bool first_lap)
{
	if (sitter == VACANT)
		return true;
	if (sitter & GHOST) {
		uint32_t next = ghost_count(sitter) ? sitter - GHOST_USE : VACANT;

		return cas_relaxed(seat_at(ranking, seat), &sitter, next) && next == VACANT;
	}

	uint32_t frame_no = sitter - 1;
	uint64_t word = lfb_ranking_word(ranking, frame_no);

	if (is_in_shadow(word)) {
		if (unlikely(first_lap) && lfb_word_usage(word) == 0)
			lfb_credit_note_unused(queues);
		/* From a count of 0, this makes it an extra. Pins are the pool's affair. */
		if (!lfb_ranking_set_rank(ranking, frame_no, word,
					  lfb_word_rank(word) - SHADOW_USE) ||
		    shadow_count(word))
			return false;
		lfb_extras_mark(ranking, queues, frame_no, word);
	}
	return cas_relaxed(seat_at(ranking, seat), &sitter, VACANT);
}

static void prefetch_sitter(const struct lfb_ranking *ranking, uint32_t seat)
{
	if (seat + SEATS_PER_CACHE_LINE >= ranking->frame_count)
		return;

	uint32_t sitter = load_relaxed(seat_at(ranking, seat));

	if (seat % SEATS_PER_CACHE_LINE == 0)
		__builtin_prefetch(seat_at(ranking, seat + SEATS_PER_CACHE_LINE), 1);
	if (is_frame(sitter)) {
		lfb_ranking_prefetch(ranking, sitter - 1);
		lfb_extras_prefetch(ranking->state, sitter - 1);
	}
}

/*
 * Moves the hand until all these pages are seated, in order, or @steps run out. Returns how many
 * are. It claims a seat for each that still stands, and so never goes past the last that it needs.
 */
static uint32_t seat_in_order(struct visit *visit, const uint32_t *frames, uint32_t count,
			      uint32_t *steps)
{
	struct lfb_ranking *ranking = visit->ranking;
	const struct lfb_hand *hand = visit->queues->hand;
	uint32_t seated = 0, unfetched = count > 1 ? PREFETCH_SEATS : 0;

	while (seated < count && *steps) {
		uint32_t claimed = min_u32(count - seated, *steps);
		uint64_t position = add_relaxed(&visit->queues->shadow_hand, claimed);
		uint32_t seat = lfb_hand_frame(hand, position);

		for (; unfetched; unfetched--)
			prefetch_sitter(ranking, seat + PREFETCH_SEATS - unfetched);
		for (*steps -= claimed; claimed--; seat = lfb_hand_after(hand, seat)) {
			prefetch_sitter(ranking, seat + PREFETCH_SEATS);
			if (seated + PREFETCH_NOTES < count)
				__builtin_prefetch(
					seat_note(ranking, frames[seated + PREFETCH_NOTES]), 1);
			seated += pass_over(ranking, visit->queues, seat,
					    load_relaxed(seat_at(ranking, seat)),
					    position++ < lfb_hand_frames(hand)) &&
				  sit(ranking, seat, VACANT, frames[seated]);
		}
	}
	return seated;
}

static _Atomic uint64_t *place_of(const struct queues *queues, uint64_t turn)
{
	return &queues->line[turn & queues->line_mask];
}

/* Turns are stored + 1, so that a place that was never filled is no one's. */
static void fill_places(struct queues *queues, uint64_t turn, const uint32_t *frames,
			uint32_t count)
{
	for (uint32_t i = 0; i < count; i++, turn++)
		store_relaxed(place_of(queues, turn), (turn + 1) << 32 | frames[i]);
}

void lfb_shadow_prefetch_line(const struct queues *queues, uint32_t count)
{
	if (count == 1)
		return;

	uint64_t turn = load_relaxed(&queues->end_of_line);

	for (uint32_t i = 0; i < count; i += PLACES_PER_CACHE_LINE)
		__builtin_prefetch(place_of(queues, turn + i), 1);
	__builtin_prefetch(place_of(queues, turn + count), 1);
}

/* Reads places from @first, up to a late one. Returns how many, of which @count name a frame. */
static uint32_t read_places(const struct visit *visit, uint64_t first, uint64_t waiting,
			    uint32_t most, uint32_t *frames, uint32_t *count)
{
	uint32_t places = waiting < most ? (uint32_t)waiting : most;

	for (uint32_t i = 0; i < places; i += PLACES_PER_CACHE_LINE)
		__builtin_prefetch(place_of(visit->queues, first + i));
	*count = 0;
	for (uint32_t i = 0; i < places; i++) {
		uint64_t place = load_relaxed(place_of(visit->queues, first + i));

		if (place >> 32 == (uint32_t)(first + i + 1)) {
			frames[(*count)++] = (uint32_t)place;
			__builtin_prefetch(seat_note(visit->ranking, (uint32_t)place), 1);
		} else if (waiting - i < PATIENCE) {
			return i;
		}
	}
	return places;
}

/* Seats those whose turns are before @end, as far as @steps allow. False if it found no one. */
static SHALLOW bool serve_line(struct visit *visit, uint64_t end, uint32_t steps)
{
	struct queues *queues = visit->queues;
	uint64_t first = load_relaxed(&queues->first_in_line);
	bool served = false;

	while (first < end && steps) {
		uint32_t frames[MOST_SEATED_AT_ONCE], named, count = 0;
		uint32_t places = read_places(visit, first, end - first,
					      min_u32(steps, MOST_SEATED_AT_ONCE), frames, &named);

		if (!places || !cas_relaxed(&queues->first_in_line, &first, first + places))
			break;
		served = true;
		first += places;
		for (uint32_t i = 0; i < named; i++)
			if (lfb_shadow_is_waiting(visit->ranking, frames[i]))
				frames[count++] = frames[i];
		steps -= !count;

		uint32_t seated = seat_in_order(visit, frames, count, &steps),
			 left = count - seated;

		visit->credit += seated;
		/* They keep their places, unless another thread has begun on the next. */
		fill_places(queues, first - left, frames + seated, left);
		if (left && !cas_relaxed(&queues->first_in_line, &first, first - left))
			fill_places(queues, add_relaxed(&queues->end_of_line, left),
				    frames + seated, left);
	}
	pay_in(visit);
	return served;
}

void lfb_shadow_find_seats(struct visit *visit, const uint32_t *frames, uint32_t count)
{
	struct queues *queues = visit->queues;
	uint64_t turn = count ? add_relaxed(&queues->end_of_line, count) : 0;
	uint32_t batch = load_relaxed(&queues->seated_at_once);
	uint32_t turns_per_look = clamp_u32(batch, 1, LFB_MOST_LINED_UP);

	fill_places(queues, turn, frames, count);
	if (turn % turns_per_look + count >= turns_per_look &&
	    turn + count > load_relaxed(&queues->first_in_line) + batch)
		serve_line(visit, turn + count,
			   LEAST_STEPS + max_u32(count, turns_per_look) * STEPS_PER_PAGE);
	pay_in(visit);
}

void lfb_shadow_seat_all(struct lfb_ranking *ranking, struct queues *queues)
{
	struct visit visit = { ranking, queues, 0 };

	serve_line(&visit, load_relaxed(&queues->end_of_line), LEAST_STEPS);
}

/* No page has come for this seat yet, so it is left to the next in the frame that it frees. */
static void leave_vacant(const struct lfb_ranking *ranking, const struct queues *queues,
			 uint32_t seat, uint32_t sitter)
{
	if (!is_frame(sitter) || queues_of(ranking, sitter - 1) != queues ||
	    !cas_relaxed(seat_note(ranking, sitter - 1), &(uint32_t){ SEATED | seat },
			 seat ^ (sitter - 1)))
		list_vacancy(ranking, seat);
}

bool lfb_shadow_step_ahead(struct lfb_ranking *ranking, struct queues *queues,
			   struct lfb_sweep *sweep)
{
	struct visit visit = { ranking, queues, 0 };

	if (serve_line(&visit, load_relaxed(&queues->end_of_line), 1))
		return true;

	uint32_t stride = stride_of(sweep);
	uint64_t position = add_relaxed(&queues->shadow_hand, stride);
	uint64_t end = position + stride;
	uint32_t seat = lfb_hand_frame(queues->hand, position), sitter = VACANT;

	for (; position < end; seat = lfb_hand_after(queues->hand, seat)) {
		sitter = load_relaxed(seat_at(ranking, seat));
		prefetch_sitter(ranking, seat + PREFETCH_SEATS);
		if (pass_over(ranking, queues, seat, sitter,
			      position++ < lfb_hand_frames(queues->hand))) {
			leave_vacant(ranking, queues, seat, sitter);
			if (position < end)
				cas_relaxed(&queues->shadow_hand, &end, position);
			break;
		}
		sweep->fruitless += position < end;
	}
	return sitter != VACANT;
}

/* The hand will not come to the seats that a shrink has taken, so it makes all its laps here. */
void lfb_shadow_fit(struct lfb_ranking *ranking, struct queues *queues)
{
	uint32_t first = queues->hand->first_frame, frames = lfb_hand_frames(queues->hand);
	/* A pool that opens far below its greatest size should not touch all those. */
	uint32_t end = first + (load_relaxed(&queues->tail) ? queues->seat_count : 0);

	for (uint32_t seat = first + frames; seat < end; seat++) {
		uint32_t sitter = load_relaxed(seat_at(ranking, seat));

		for (unsigned lap = 0; lap <= MAX_COUNT; lap++)
			if (pass_over(ranking, queues, seat, load_relaxed(seat_at(ranking, seat)),
				      false))
				break;
		if (is_frame(sitter)) /* Its next hit saves no miss. */
			cas_relaxed(seat_note(ranking, sitter - 1), &(uint32_t){ SEATED | seat },
				    NO_SEAT);
	}
	queues->seat_count = frames;
}
