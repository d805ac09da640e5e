/*
 * adaptive.c - A probation queue in front of a clock. It is lock-free, and the default.
 *
 *   miss -> PROBATION, first in, first out --unused--> out, into the history
 *               | hit, or won a challenge; or at once, while the working set moves
 *               v
 *           MAIN, a clock with counts up to 5 --idle--> out, into the history
 *
 * A1  Probation supplies the victims while it is at its target length, so a scan
 *     displaces nothing else (S3-FIFO: Yang et al., SOSP 2023). A8 is the exception.
 * A2  Hits on the very newest pages are one use seen twice, and do not count.
 * A3  A page that is missed again challenges the clock's next victim, and wins if it
 *     was used twice since that one was used at all (LIRS: Jiang and Zhang, SIGMETRICS
 *     2002). So a loop larger than the pool keeps a fixed part, and not none.
 * A4  The target grows with each miss that a slightly longer probation would have saved,
 *     and shrinks with each that a slightly larger clock would have (ARC: Megiddo and
 *     Modha, FAST 2003).
 * A5  A new pool follows (A8), so it fills as a clock does. At its first eviction, or soon after,
 *     it stops, unless nearly all its pages have been used again. When a pool has grown,
 *     what overflows probation fills the clock.
 * A6  A search that has been long also samples frames at random, and is ever less choosy. So a
 *     miss is quick in a pool of any size, though every page is hot.
 * A7  A survey compares the policy with LRU. Once LRU would have missed less, the working set is
 *     taken to be moving, and the policy follows it.
 * A8  While following, new pages go straight to the clock, which soon runs as PostgreSQL's does,
 *     but for A11. That lasts as long as they are used again.
 * A9  In the clock a dirty page's uses count for more, since evicting it costs a write as well as
 *     a read (WATT: Vöhringer and Leis, VLDB 2023).
 * A10 A page whose write would force the log waits until it has been idle for three eighths of
 *     a pool of misses, so that one flush serves many. A scan takes only unused frames for that.
 * A11 If many misses while following are of pages used lately, the clock is out of step. Older
 *     pages whose counts are also 0 then go before the hand's victim, unless that fails too.
 *
 * A hit changes the rank and nothing else. The parts are in adaptive/.
 */
#include "policy/adaptive/elders.h"
#include "policy/adaptive/following.h"
#include "policy/adaptive/main_clock.h"
#include "policy/adaptive/probation.h"

/* A page that was unused for this many pools of misses is a stranger. */
#define HISTORY_POOLS 3U
/* A10. A search tries so many other tickets before the clock, and minds the log for so long. */
#define TURNS_BEFORE_CLOCK 2U
#define LONGEST_WAIT 256U
/* A6. After so many steps, every fourth is a sample, and each few of those accept a higher count.
 */
#define LONG_SEARCH 1024U
#define STEPS_PER_SAMPLE 4U
#define STEPS_PER_COUNT 64U
/* About one admission in so many sees to it that old tickets expire. */
#define ADMISSIONS_PER_TRIM 64U
/* A partition has so many, though pins may leave its hand fewer (P6). */
#define LEAST_FRAMES 4U

static bool wins_lot(uint32_t frame_no, uint64_t word, uint32_t one_in)
{
	struct lfb_tag life = { lfb_word_life(word), frame_no };

	return (lfb_tag_hash(life) >> 32) * one_in >> 32 == 0;
}

/* Time needs no shared count: of every tick's worth of pages, one is picked by lot to end it. */
static bool ends_tick(const struct adaptive *self, uint32_t frame_no, uint64_t word)
{
	return wins_lot(frame_no, word, load_relaxed(&self->tick_pages));
}

/* A4. Misses from beyond the margin count for a little, or a gain there would never be found. */
static int64_t far_step(const struct adaptive *self, uint32_t ticks_away)
{
	int64_t margin = load_relaxed(&self->margin_ticks), away = max_u32(ticks_away, 1);

	if (away >= load_relaxed(&self->pool_ticks))
		return 0;
	return load_relaxed(&self->target.step) * margin * margin * margin / (away * away * away);
}

/* A4. A far miss from probation counts only if it won, and so one from the clock counts a part. */
static void move_target(const struct adaptive *self, struct queues *queues,
			struct lfb_departure departure, uint32_t unused_for, bool won)
{
	bool from_main = departure.from == FROM_MAIN;
	uint32_t away =
		from_main ? (load_relaxed(&queues->main_now) - departure.mark) & HISTORY_MARK_MASK
			  : ticks_since(departure.mark, unused_for);
	int64_t step = load_relaxed(&self->target.step);

	if (away >= load_relaxed(&self->margin_ticks))
		step = from_main ? far_step(self, away) / 2 : won * far_step(self, away);
	if (step)
		add_relaxed(&queues->drift, from_main ? -step : step);
}

/* Learns from a miss, and returns whether the page has earned a place in the clock. */
static bool judge_return(struct lfb_ranking *ranking, struct queues *queues,
			 struct lfb_departure departure, uint32_t unused_for, bool following)
{
	struct adaptive *self = ranking->state;
	uint32_t pool_ticks = load_relaxed(&self->pool_ticks), reach = load_relaxed(&queues->reach);
	bool known = unused_for < HISTORY_POOLS * pool_ticks;
	bool won = !following && known && lfb_main_clock_challenge(ranking, queues, unused_for);

	/*
	 * A winner from about a pool back is too far for probation to grow to, but a clock may keep
	 * it. It counts twice, since the page that was kept instead went unused.
	 */
	if (won && unused_for >= pool_ticks * 5 / 8 && unused_for < pool_ticks * 9 / 8)
		add_relaxed(&queues->returns_within_reach, 2);
	/* Last uses are known only to the nearest survey. A clock may outreach LRU a little. */
	else if (unused_for + SURVEY_TICKS <= reach + (following ? 0 : reach / 8))
		add_relaxed(&queues->returns_within_reach, 1);
	else if (known)
		add_relaxed(&queues->returns_beyond_reach, 1);
	if (!following && departure.from != FROM_FOLLOWING)
		move_target(self, queues, departure, unused_for, won);
	return won;
}

/* A copy that a slower thread overwrites with an older one is put right by the next tick. */
static void send_round(struct lfb_ranking *ranking)
{
	struct adaptive *self = ranking->state;
	struct queues *end = self->queues + ranking->partition_count;
	bool following = load_relaxed(&self->survey.following);
	uint32_t target = following ? 1 : lfb_target_pages(&self->target);
	uint32_t since =
		ticks_since(load_relaxed(&self->survey.decided_at), load_relaxed(&self->now));
	/* A8. At first the high counts are the old set's, and must not outlast the new set's. */
	bool plain_counts = following && since >= load_relaxed(&self->pool_ticks) / 2;

	for (struct queues *queues = self->queues; queues < end; queues++)
		__builtin_prefetch(&queues->now, 1);
	for (struct queues *queues = self->queues; queues < end; queues++) {
		store_relaxed(&queues->now, load_relaxed(&self->now));
		store_relaxed(&queues->main_now, load_relaxed(&self->main_now));
		store_relaxed(&queues->target_pages, target);
		store_relaxed(&queues->reach, load_relaxed(&self->survey.reach));
		store_relaxed(&queues->following, following);
		store_relaxed(&queues->plain_counts, plain_counts);
		store_relaxed(&queues->out_of_step, load_relaxed(&self->survey.out_of_step));
		store_relaxed(&queues->scanning, load_relaxed(&self->survey.scanning));
	}
}

/* A5. Of threads that race here, one surveys. */
static void begin_evicting(struct lfb_ranking *ranking)
{
	struct adaptive *self = ranking->state;

	if (atomic_exchange_explicit(&self->evicting, true, memory_order_relaxed) ||
	    !load_relaxed(&self->survey.on_trial))
		return;
	lfb_survey_take(ranking, load_relaxed(&self->now));
	send_round(ranking);
}

/* A1. Queued nominees are the end of probation, or their room would come out of the clock. */
static uint32_t full_length(const struct queues *queues, const struct lfb_sweep *sweep)
{
	uint32_t target = load_relaxed(&queues->target_pages);

	return target - min_u32(sweep->queued, target - min_u32(target, MOST_YOUNG_PAGES + 1));
}

/* A10. Another turn on probation. If the next pages wait too, it grows at the clock's expense. */
static uint32_t wait_for_log(struct lfb_ranking *ranking, const struct lfb_sweep *sweep,
			     uint32_t frame_no, uint64_t *seen)
{
	struct queues *queues = queues_of(ranking, frame_no);
	unsigned may = MAY_WAIT_FOR_LOG | (load_relaxed(&queues->scanning) ? 0 : MAY_AGE);

	lfb_probation_push(ranking, queues, &frame_no, 1);
	return sweep->fruitless < TURNS_BEFORE_CLOCK
		       ? LFB_NO_FRAME
		       : lfb_main_clock_step(ranking, queues, may, seen);
}

static uint32_t search(struct lfb_ranking *ranking, struct lfb_sweep *sweep, uint64_t *seen)
{
	struct adaptive *self = ranking->state;
	struct queues *queues = &self->queues[sweep->hand->partition];
	bool patient = sweep->fruitless < min_u32(lfb_hand_frames(sweep->hand) / 2, LONGEST_WAIT);
	uint32_t frame_no;

	if (unlikely(!load_relaxed(&self->evicting)))
		begin_evicting(ranking);
	if (!lfb_probation_pop(ranking, queues, full_length(queues, sweep), sweep, &frame_no,
			       seen)) {
		if (unlikely(load_relaxed(&queues->out_of_step))) {
			frame_no = lfb_elders_find(ranking, queues, sweep, seen);
			if (frame_no != LFB_NO_FRAME)
				return frame_no;
		}
		frame_no = lfb_main_clock_step(ranking, queues,
					       MAY_AGE | (patient ? MAY_WAIT_FOR_LOG : 0), seen);
		/* The whole clock may be pinned, and then probation must go short. */
		if (!lfb_word_pinned(*seen) || !lfb_sweep_tries_anyway(sweep) ||
		    !lfb_probation_pop(ranking, queues, 1, sweep, &frame_no, seen))
			return frame_no;
	}
	if (frame_no == LFB_NO_FRAME)
		return LFB_NO_FRAME;
	if (lfb_word_usage(*seen) != UNUSED || load_relaxed(&queues->following)) {
		lfb_probation_promote(ranking, frame_no, *seen);
		return LFB_NO_FRAME;
	}
	/* Only a long pin is left to the hand, whose search for the page ages the hot ones. */
	if (!lfb_word_idle(*seen)) {
		if (patient && sweep->fruitless < probation_length(queues) &&
		    idle_ticks(self, queues, frame_no) < load_relaxed(&self->pool_ticks))
			lfb_probation_push(ranking, queues, &frame_no, 1);
		return LFB_NO_FRAME;
	}
	if (patient && waits_for_log(ranking, queues, frame_no))
		return wait_for_log(ranking, sweep, frame_no, seen);
	return frame_no;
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
	uint32_t now = add_relaxed(&self->now, 1) + 1;
	if (now % SURVEY_TICKS == 0)
		lfb_survey_take(ranking, now);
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
			     probation_length(queues) > lfb_hand_frames(queues->hand);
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
		uint32_t long_ago = load_relaxed(&queues->now) - UINT32_MAX / 8;

		store_relaxed(&self->notes[frame_no].used_at, long_ago);
		set_birth(self, frame_no, long_ago);
		return;
	}

	bool following = load_relaxed(&queues->following);
	uint32_t age = 0;

	if (lfb_history_recall(&self->history, lfb_ranking_tag(ranking, frame_no), &departure)) {
		uint32_t unused_for =
			(load_relaxed(&queues->now) - departure.used_at) & HISTORY_TIME_MASK;

		if (judge_return(ranking, queues, departure, unused_for, following))
			lfb_ranking_set_rank(ranking, frame_no, seen, YOUNG | WON);
		if (following)
			age = lfb_following_age(self, queues, departure, unused_for);
	}
	if (following)
		lfb_following_admit(ranking, frame_no, seen, age);
	if (ends_tick(self, frame_no, seen))
		tick(ranking);
	if (wins_lot(frame_no, seen, min_u32(load_relaxed(&self->tick_pages), ADMISSIONS_PER_TRIM)))
		trim(ranking, queues);
}

static void line_up(struct lfb_ranking *ranking, const uint32_t *frames, uint32_t count)
{
	struct adaptive *self = ranking->state;
	struct queues *queues = queues_of(ranking, frames[0]);

	if (load_relaxed(&queues->following))
		return;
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

	if (!replaced)
		return;

	uint32_t idle = min_u32(idle_ticks(self, queues, frame_no), HISTORY_MARK_MASK);
	struct lfb_departure departure = { .used_at = load_relaxed(&queues->now) - idle };

	if (lfb_word_rank(last) & PROBATION) {
		departure.from = FROM_PROBATION;
		departure.mark = idle;
	} else if (load_relaxed(&queues->following)) {
		departure.from = FROM_FOLLOWING;
		departure.mark = ticks_since(idle, age_ticks(self, queues, frame_no));
	} else {
		if (ends_tick(self, frame_no, last)) {
			add_relaxed(&self->main_now, 1);
			send_round(ranking);
		}
		departure.from = FROM_MAIN;
		departure.mark = load_relaxed(&queues->main_now);
	}
	lfb_history_note(&self->history, lfb_ranking_tag(ranking, frame_no), departure);
}

static void set_proportions(struct lfb_ranking *ranking, uint32_t frames)
{
	struct adaptive *self = ranking->state;
	uint32_t tick_pages = (frames + TICKS_PER_POOL - 1) / TICKS_PER_POOL;

	assert(tick_pages && ranking->partition_count);
	store_relaxed(&self->frames, frames);
	store_relaxed(&self->tick_pages, tick_pages);
	store_relaxed(&self->pool_ticks, frames / tick_pages);
	store_relaxed(&self->margin_ticks, (frames / tick_pages + 5) / 10);
	lfb_target_fit(&self->target, frames, ranking->partition_count);
	lfb_survey_begin(&self->survey, load_relaxed(&self->now), frames);
	send_round(ranking);
}

static void resized(struct lfb_ranking *ranking)
{
	struct adaptive *self = ranking->state;
	uint32_t before = load_relaxed(&self->frames);
	uint32_t frames =
		max_u32(lfb_ranking_frames(ranking), LEAST_FRAMES * ranking->partition_count);

	for (unsigned i = 0; i < ranking->partition_count; i++)
		lfb_probation_fit(&self->queues[i]);
	if (frames == before)
		return;
	if (frames > before)
		store_relaxed(&self->evicting, false); /* A5 */
	if (!load_relaxed(&self->now))		       /* It has learnt nothing yet. */
		lfb_target_forget(&self->target);
	lfb_history_fit(&self->history, frames);
	set_proportions(ranking, frames);
}

static int open_adaptive(struct lfb_ranking *ranking)
{
	struct adaptive *self =
		lfb_alloc(sizeof(*self) + ranking->partition_count * sizeof(struct queues));

	ranking->state = self;
	if (!self)
		return -ENOMEM;
	lfb_survey_open(&self->survey);
	set_proportions(ranking, ranking->frame_count);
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
		[2] = FRESH | 3,
		[3] = FRESH | 4,
		[4] = FRESH | MAX_COUNT,
		[MAX_COUNT] = FRESH | MAX_COUNT,
		[FRESH | 1] = FRESH | 2,
		[FRESH | 2] = FRESH | 3,
		[FRESH | 3] = FRESH | 4,
		[FRESH | 4] = FRESH | MAX_COUNT,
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
	.resized = resized,
};
