/*
 * adaptive.c - A probation queue in front of a clock. It is lock-free, and the default.
 *
 *   miss -> PROBATION, first in, first out --unused--> out, into the history
 *               | hit, or won a challenge
 *               v
 *           MAIN, a clock with counts up to 3 --idle--> out, into the history
 *
 * A1  Probation supplies the victims while it is at its target length, so a scan
 *     displaces nothing else (S3-FIFO: Yang et al., SOSP 2023).
 * A2  Hits on the very newest pages are one use seen twice, and do not count.
 * A3  A page that is missed again challenges the clock's next victim, and wins if it
 *     was used twice since that one was used at all (LIRS: Jiang and Zhang, SIGMETRICS
 *     2002). So a loop larger than the pool keeps a fixed part, and not none.
 * A4  The target grows with each miss that a slightly longer probation would have saved,
 *     and shrinks with each that a slightly larger clock would have (ARC: Megiddo and
 *     Modha, FAST 2003).
 * A5  Until the first eviction, what overflows probation fills the clock.
 * A6  A search that has been long also samples frames at random, and is ever less choosy. So a
 *     miss is quick in a pool of any size, though every page is hot.
 *
 * A hit changes the rank and nothing else. The queues and the history are in adaptive/.
 */
#include "policy/adaptive/main_clock.h"
#include "policy/adaptive/probation.h"

/* One pool's worth of pages makes at most this many ticks. */
#define TICKS_PER_POOL 128U
/* A page that was away for longer than this many pools is a stranger. */
#define HISTORY_POOLS 3U
/* A6. After so many steps, every fourth is a sample, and each few of those accept a higher count.
 */
#define LONG_SEARCH 1024U
#define STEPS_PER_SAMPLE 4U
#define STEPS_PER_COUNT 64U
/* About one admission in so many sees to it that old tickets expire. */
#define ADMISSIONS_PER_TRIM 64U

static bool wins_lot(uint32_t frame_no, uint64_t word, uint32_t one_in)
{
	struct lfb_tag life = { lfb_word_life(word), frame_no };

	return (lfb_tag_hash(life) >> 32) * one_in >> 32 == 0;
}

/* Time needs no shared count: of every tick's worth of pages, one is picked by lot to end it. */
static bool ends_tick(const struct adaptive *self, uint32_t frame_no, uint64_t word)
{
	return wins_lot(frame_no, word, self->tick_pages);
}

/* A4. Misses from beyond the margin count for a little, or a gain there would never be found. */
static int64_t far_step(const struct adaptive *self, int64_t away)
{
	int64_t margin = self->margin_ticks;

	if (away >= self->pool_ticks)
		return 0;
	return self->target.step * margin * margin * margin / (away * away * away);
}

/*
 * Learns from a miss, and returns whether the page has earned a place in the clock. A far
 * miss from probation counts only if it won, and so one from the clock counts a part.
 */
static bool judge_return(struct lfb_ranking *ranking, struct queues *queues,
			 struct lfb_departure departure)
{
	struct adaptive *self = ranking->state;
	uint32_t now = load_relaxed(departure.stay ? &queues->now : &queues->main_now);
	uint32_t away = (now - departure.left_at) & HISTORY_TIME_MASK;
	bool near = away < self->margin_ticks;

	if (!departure.stay) {
		add_relaxed(&queues->drift, near ? -self->target.step : -far_step(self, away) / 4);
		return false;
	}
	bool won = away < HISTORY_POOLS * self->pool_ticks &&
		   lfb_main_clock_challenge(ranking, queues, departure.stay + away);
	if (near || won)
		add_relaxed(&queues->drift, near ? self->target.step : far_step(self, away));
	return won;
}

/* A1. Queued nominees are the end of probation, or their room would come out of the clock. */
static uint32_t full_length(const struct queues *queues, const struct lfb_sweep *sweep)
{
	uint32_t target = load_relaxed(&queues->target_pages);

	return target - min_u32(sweep->queued, target - min_u32(target, MOST_YOUNG_PAGES + 1));
}

static uint32_t search(struct lfb_ranking *ranking, struct lfb_sweep *sweep, uint64_t *seen)
{
	struct adaptive *self = ranking->state;
	struct queues *queues = &self->queues[sweep->hand->partition];
	uint32_t frame_no;

	if (unlikely(!load_relaxed(&self->evicting)))
		store_relaxed(&self->evicting, true);
	if (!lfb_probation_pop(ranking, queues, full_length(queues, sweep), sweep, &frame_no,
			       seen)) {
		frame_no = lfb_main_clock_step(ranking, queues, seen);
		/* The whole clock may be pinned, and then probation must go short. */
		if (!lfb_word_pinned(*seen) || !lfb_sweep_tries_anyway(sweep) ||
		    !lfb_probation_pop(ranking, queues, 1, sweep, &frame_no, seen))
			return frame_no;
	}
	if (frame_no == LFB_NO_FRAME)
		return LFB_NO_FRAME;
	if (lfb_word_usage(*seen) == UNUSED)
		return lfb_word_idle(*seen) ? frame_no : LFB_NO_FRAME;
	lfb_probation_promote(ranking, frame_no, *seen);
	return LFB_NO_FRAME;
}

/* A6. */
static uint32_t sample(struct lfb_ranking *ranking, const struct lfb_sweep *sweep, uint64_t *seen)
{
	struct lfb_tag lot = { sweep->fruitless, lfb_hand_position(sweep->hand) };
	uint32_t frame_no = lfb_hand_frame(sweep->hand, lfb_tag_hash(lot) >> 32);
	uint64_t word = lfb_ranking_word(ranking, frame_no);
	unsigned unused = lfb_word_rank(word) & PROBATION;

	/* A hit does not write a saturated word, and so could not take the page off a freelist. */
	*seen = lfb_word_with_rank(word, unused);
	return lfb_word_idle(word) &&
			       lfb_word_usage(word) <=
				       (sweep->fruitless - LONG_SEARCH) / STEPS_PER_COUNT &&
			       lfb_ranking_set_rank(ranking, frame_no, word, unused)
		       ? frame_no
		       : LFB_NO_FRAME;
}

static uint32_t nominate(struct lfb_ranking *ranking, struct lfb_sweep *sweep, uint64_t *seen)
{
	return sweep->fruitless >= LONG_SEARCH && sweep->fruitless % STEPS_PER_SAMPLE == 0
		       ? sample(ranking, sweep, seen)
		       : search(ranking, sweep, seen);
}

static void foresee(struct lfb_ranking *ranking, uint32_t frame_no)
{
	struct adaptive *self = ranking->state;
	uint64_t hash = lfb_tag_hash(lfb_ranking_tag(ranking, frame_no));

	__builtin_prefetch(lfb_history_slot(&self->history, hash), 1);
	__builtin_prefetch(&self->notes[frame_no], 1);
}

/* A copy that a slower thread overwrites with an older one is put right by the next tick. */
static void send_round(struct lfb_ranking *ranking)
{
	struct adaptive *self = ranking->state;
	struct queues *end = self->queues + ranking->partition_count;

	for (struct queues *queues = self->queues; queues < end; queues++)
		__builtin_prefetch(&queues->now, 1);
	for (struct queues *queues = self->queues; queues < end; queues++) {
		store_relaxed(&queues->now, load_relaxed(&self->now));
		store_relaxed(&queues->main_now, load_relaxed(&self->main_now));
		store_relaxed(&queues->target_pages, lfb_target_pages(&self->target));
	}
}

static void tick(struct lfb_ranking *ranking)
{
	struct adaptive *self = ranking->state;
	struct queues *end = self->queues + ranking->partition_count;
	int64_t drift = 0;

	for (struct queues *queues = self->queues; queues < end; queues++)
		__builtin_prefetch(&queues->drift, 1);
	for (struct queues *queues = self->queues; queues < end; queues++)
		if (load_relaxed(&queues->drift))
			drift += atomic_exchange_explicit(&queues->drift, 0, memory_order_relaxed);
	add_relaxed(&self->now, 1);
	lfb_target_move(&self->target, drift);
	send_round(ranking);
}

/* A5. */
static void overflow_into_clock(struct lfb_ranking *ranking, struct queues *queues)
{
	uint32_t frame_no, too_long = load_relaxed(&queues->target_pages) + 1;
	struct lfb_sweep one_ticket = { 0 };
	uint64_t seen;

	if (lfb_probation_pop(ranking, queues, too_long, &one_ticket, &frame_no, &seen) &&
	    frame_no != LFB_NO_FRAME)
		lfb_probation_promote(ranking, frame_no, seen);
}

/* While drops supply the frames, no eviction expires old tickets. */
static void trim(struct lfb_ranking *ranking, struct queues *queues)
{
	for (unsigned i = 0; i < 4 * ADMISSIONS_PER_TRIM &&
			     (int32_t)(load_relaxed(&queues->tail) - load_relaxed(&queues->head)) >
				     (int32_t)queues->hand->frame_count;
	     i++)
		overflow_into_clock(ranking, queues);
}

static void admitted(struct lfb_ranking *ranking, uint32_t frame_no, bool through_ring)
{
	struct adaptive *self = ranking->state;
	struct queues *queues = queues_of(ranking, frame_no);
	uint64_t seen = lfb_ranking_word(ranking, frame_no);
	struct lfb_departure departure;

	/* A ring's page starts in the clock, and loses any challenge. */
	if (through_ring) {
		store_relaxed(&self->notes[frame_no].used_at,
			      load_relaxed(&queues->now) - UINT32_MAX / 2);
		return;
	}
	if (lfb_history_recall(&self->history, lfb_ranking_tag(ranking, frame_no), &departure) &&
	    judge_return(ranking, queues, departure))
		lfb_ranking_set_rank(ranking, frame_no, seen, YOUNG | WON);
	if (ends_tick(self, frame_no, seen))
		tick(ranking);
	if (wins_lot(frame_no, seen, min_u32(self->tick_pages, ADMISSIONS_PER_TRIM)))
		trim(ranking, queues);
}

static void line_up(struct lfb_ranking *ranking, const uint32_t *frames, uint32_t count)
{
	struct adaptive *self = ranking->state;
	struct queues *queues = queues_of(ranking, frames[0]);

	for (uint32_t i = 0; i < count; i++)
		__builtin_prefetch(&self->notes[frames[i]], 1);
	lfb_probation_push(ranking, queues, frames, count);
	for (uint32_t i = 0; i < count; i++)
		store_relaxed(&self->notes[frames[i]].used_at, load_relaxed(&queues->now));
	if (unlikely(!load_relaxed(&self->evicting)))
		overflow_into_clock(ranking, queues);
}

/* Another turn on probation. Left to the hand, the page would take a place in the clock. */
static void spared(struct lfb_ranking *ranking, uint32_t frame_no)
{
	if (lfb_word_rank(lfb_ranking_word(ranking, frame_no)) & PROBATION)
		lfb_probation_push(ranking, queues_of(ranking, frame_no), &frame_no, 1);
}

static void left(struct lfb_ranking *ranking, uint32_t frame_no, uint64_t last, bool replaced)
{
	struct adaptive *self = ranking->state;
	const struct queues *queues = queues_of(ranking, frame_no);
	struct lfb_departure departure = { 0 };

	if (!replaced)
		return;
	if (lfb_word_rank(last) & PROBATION) {
		uint32_t arrival = load_relaxed(&self->notes[frame_no].used_at);

		departure.left_at = load_relaxed(&queues->now);
		departure.stay = max_u32(departure.left_at - arrival, 1);
	} else {
		if (ends_tick(self, frame_no, last)) {
			add_relaxed(&self->main_now, 1);
			send_round(ranking);
		}
		departure.left_at = load_relaxed(&queues->main_now);
	}
	lfb_history_note(&self->history, lfb_ranking_tag(ranking, frame_no), departure);
}

static int open_adaptive(struct lfb_ranking *ranking)
{
	struct adaptive *self =
		lfb_alloc(sizeof(*self) + ranking->partition_count * sizeof(struct queues));

	ranking->state = self;
	if (!self)
		return -ENOMEM;
	self->tick_pages = (ranking->frame_count + TICKS_PER_POOL - 1) / TICKS_PER_POOL;
	self->pool_ticks = ranking->frame_count / self->tick_pages;
	self->margin_ticks = (self->pool_ticks + 5) / 10;
	lfb_target_init(&self->target, ranking->frame_count, ranking->partition_count);
	send_round(ranking);
	self->notes = lfb_map(ranking->frame_count * sizeof(*self->notes));

	int error = self->notes ? lfb_history_open(&self->history, ranking->frame_count) : -ENOMEM;
	for (unsigned i = 0; i < ranking->partition_count && !error; i++) {
		self->queues[i].hand = &ranking->hands[i];
		error = lfb_probation_open(&self->queues[i]);
	}
	return error;
}

static void close_adaptive(struct lfb_ranking *ranking)
{
	struct adaptive *self = ranking->state;

	for (unsigned i = 0; i < ranking->partition_count; i++)
		lfb_probation_close(&self->queues[i]);
	lfb_history_close(&self->history);
	lfb_unmap(self->notes, ranking->frame_count * sizeof(*self->notes));
	lfb_free(self);
}

const struct lfb_policy lfb_adaptive_policy = {
	.version = LFB_POLICY_VERSION,
	.name = "adaptive",
	.first_rank = YOUNG | UNUSED,
	.prefetched_rank = YOUNG | WON,
	.rank_after_hit = {
		[0] = FRESH | 1,
		[1] = FRESH | 2,
		[2] = FRESH | MAX_COUNT,
		[FRESH | 1] = FRESH | 2,
		[FRESH | 2] = FRESH | MAX_COUNT,
		[FRESH | MAX_COUNT] = FRESH | MAX_COUNT,
		[PROBATION | UNUSED] = PROBATION | HIT,
		[PROBATION | WON] = PROBATION | HIT,
		[PROBATION | HIT] = PROBATION | HIT,
		[YOUNG | UNUSED] = YOUNG | UNUSED, /* A2 */
		[YOUNG | WON] = YOUNG | WON,
	},
	.nominate = nominate,
	.open = open_adaptive,
	.close = close_adaptive,
	.foresee = foresee,
	.admitted = admitted,
	.line_up = line_up,
	.spared = spared,
	.left = left,
};
