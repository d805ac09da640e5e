/*
 * adaptive.c - A probation queue in front of a clock. It is lock-free, and the default.
 *
 *   miss -> PROBATION, first in, first out --unused--> out, into the history
 *               | hit, or won a challenge
 *               v
 *           MAIN, a clock with counts up to 5 --idle--> out, into the history
 *
 * A1  Probation supplies the victims while it is at its target length, so a scan
 *     displaces nothing else (S3-FIFO: Yang et al., SOSP 2023). A7 is the exception.
 * A2  Hits on the very newest pages are one use seen twice, and do not count.
 * A3  A page that is missed again challenges the clock's next victim, and wins if it
 *     was used twice since that one was used at all (LIRS: Jiang and Zhang, SIGMETRICS
 *     2002). So a loop larger than the pool keeps a fixed part, and not none.
 * A4  The target grows with each miss that a slightly longer probation would have saved,
 *     and shrinks with each that a slightly larger clock would have (ARC: Megiddo and
 *     Modha, FAST 2003).
 * A5  In a new pool, and after a growth, what overflows probation fills the clock.
 * A6  A search that has been long also samples frames at random, and is ever less choosy. So a
 *     miss is quick in a pool of any size, though every page is hot.
 * A7  A shadow keeps what PostgreSQL's clock would hold. With no credit, the policy evicts only
 *     pages that the shadow lacks, and so follows a moving working set just as that clock does.
 * A8  A miss that the shadow does not have costs credit, and one that only the shadow has earns
 *     it, as does a fiftieth of all its misses. So the pool misses at most 2% more than that clock,
 *     plus the stake and one lost bet: a new set's first pass looks just like a scan.
 * A9  A new pool has a short trial with no credit. It then gets the stake; or a debt, if its
 *     working set takes all of it, where a lost bet would cost most.
 * A10 In the clock a dirty page's uses count for more, since evicting it costs a write as well as
 *     a read (WATT: Vöhringer and Leis, VLDB 2023).
 * A11 A page whose write would force the log waits until it has been idle for three eighths of
 *     a pool of misses, so that one flush serves many. A scan takes only unused frames for that.
 *
 * A hit changes only the rank, unless the shadow lacks the page. The parts are in adaptive/.
 */
#include "policy/adaptive/credit.h"
#include "policy/adaptive/extras.h"
#include "policy/adaptive/main_clock.h"
#include "policy/adaptive/probation.h"
#include "policy/adaptive/shadow.h"

/* A page that was unused for this many pools of misses is a stranger. */
#define HISTORY_POOLS 2U
/* A11. In a scan, over so many ticks, under one miss in so many is of a page that is known. */
#define SCAN_TICKS 4U
#define MISSES_PER_RETURN 32U
/* A11. A search tries so many other tickets before the clock, and minds the log for so long. */
#define TURNS_BEFORE_CLOCK 2U
#define LONGEST_WAIT 256U
/* A6. Every fourth step of a long search is a sample, and each few accept a higher count. */
#define STEPS_PER_SAMPLE 4U
#define STEPS_PER_COUNT 64U
/* A7. After so many steps, the shadow's sweeps will be long too. A reclaimer then makes them. */
#define HOT_SEARCH 16U
#define FEW_WAITERS 8
/* About one admission in so many sees to it that old tickets expire. */
#define ADMISSIONS_PER_TRIM 64U
/* A partition has so many, though pins may leave its hand fewer (P6). */
#define LEAST_FRAMES 4U

/* Time needs no shared count: of every tick's worth of pages, one is picked by lot to end it. */
static bool ends_tick(const struct adaptive *self, uint32_t frame_no, uint64_t word)
{
	struct lfb_tag life = { lfb_word_life(word), frame_no };

	return (lfb_tag_hash(life) >> 32) * load_relaxed(&self->tick_pages) >> 32 == 0;
}

/* A4. Misses from beyond the margin count for a little, or a gain there would never be found. */
static int64_t far_step(const struct adaptive *self, uint32_t ticks_away)
{
	int64_t margin = load_relaxed(&self->margin_ticks), away = max_u32(ticks_away, 1);

	if (away >= load_relaxed(&self->pool_ticks))
		return 0;
	return load_relaxed(&self->target.step) * margin * margin * margin / (away * away * away);
}

/*
 * A4. A far miss from probation counts only if it won, and so one from the clock counts a part.
 * The history keeps probation's pages longer, so they count for less. The weights were found by
 * trial.
 */
static int64_t target_step(const struct adaptive *self, const struct queues *queues,
			   struct lfb_departure departure, uint32_t unused_for, bool won)
{
	bool from_main = departure.from_main;
	uint32_t away =
		from_main ? (load_relaxed(&queues->main_now) - departure.mark) & HISTORY_MARK_MASK
			  : ticks_since(departure.mark, unused_for);
	int64_t step = load_relaxed(&self->target.step);

	if (away >= load_relaxed(&self->margin_ticks))
		step = from_main ? far_step(self, away) / 2 : won * far_step(self, away);
	return from_main ? -step : step * 3 / 4;
}

/* A page that is missed again soon enough to be known. */
struct comeback {
	uint32_t frame_no, unused_for;
	struct lfb_departure departure;
};

/* Looks new pages up in the history, which also says where their ghosts sat. Returns the known. */
static uint32_t recall(struct lfb_ranking *ranking, const uint32_t *frames, uint32_t count,
		       uint32_t *ghost_seats, struct comeback *comebacks)
{
	struct adaptive *self = ranking->state;
	uint32_t now = load_relaxed(&queues_of(ranking, frames[0])->now), known = 0;

	for (uint32_t i = 0; i < count; i++) {
		struct lfb_departure departure;

		ghost_seats[i] = NO_GHOST;
		if (!lfb_history_recall(&self->history, hash_of(ranking, frames[i]), &departure))
			continue;
		ghost_seats[i] = departure.ghost_seat;
		if (departure.ghost_seat < ranking->frame_count)
			__builtin_prefetch(&self->seats[departure.ghost_seat], 1);

		uint32_t unused_for = (now - departure.used_at) & HISTORY_TIME_MASK;

		if (unused_for < HISTORY_POOLS * load_relaxed(&self->pool_ticks))
			comebacks[known++] = (struct comeback){ frames[i], unused_for, departure };
	}
	return known;
}

/* A3, A4. */
static void judge(struct lfb_ranking *ranking, struct queues *queues,
		  const struct comeback *comebacks, uint32_t count)
{
	int64_t drift = 0;

	lfb_main_clock_prefetch(ranking, queues, count);
	for (const struct comeback *page = comebacks; page < comebacks + count; page++) {
		bool won = lfb_main_clock_challenge(ranking, queues, page->unused_for);
		uint64_t word = lfb_ranking_word(ranking, page->frame_no);

		if (won && own_rank(word) == (YOUNG | UNUSED))
			set_own_rank(ranking, page->frame_no, word, YOUNG | WON);
		drift +=
			target_step(ranking->state, queues, page->departure, page->unused_for, won);
	}
	add_relaxed(&queues->returns, count);
	if (drift)
		add_relaxed(&queues->drift, drift);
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
		store_relaxed(&queues->scanning, load_relaxed(&self->scanning));
	}
}

/* A1. Queued nominees are the end of probation, or their room would come out of the clock. */
static uint32_t full_length(const struct queues *queues, const struct lfb_sweep *sweep)
{
	uint32_t target = load_relaxed(&queues->target_pages);

	return target - min_u32(sweep->queued, target - min_u32(target, MOST_YOUNG_PAGES + 1));
}

/* A11. Another turn on probation. If the next pages wait too, it grows at the clock's expense. */
static uint32_t wait_for_log(struct lfb_ranking *ranking, struct lfb_sweep *sweep,
			     uint32_t frame_no, uint64_t *seen)
{
	struct queues *queues = queues_of(ranking, frame_no);
	unsigned may = MAY_WAIT_FOR_LOG | (load_relaxed(&queues->scanning) ? 0 : MAY_AGE);

	lfb_probation_push(ranking, queues, &frame_no, 1);
	return sweep->fruitless < TURNS_BEFORE_CLOCK
		       ? LFB_NO_FRAME
		       : lfb_main_clock_step(ranking, queues, sweep, may, seen);
}

/* A7. Returns false if the shadow has nothing to offer, and the queues must. */
static bool follow(struct lfb_ranking *ranking, struct queues *queues, struct lfb_sweep *sweep,
		   uint32_t *frame_no, uint64_t *seen)
{
	if (!sweep->fruitless)
		lfb_shadow_patrol(ranking, queues);
	if (!lfb_extras_remain(queues) && !lfb_shadow_step_ahead(ranking, queues, sweep))
		return false;
	*frame_no = lfb_extras_remain(queues) ? lfb_extras_next(ranking, queues, sweep, seen)
					      : LFB_NO_FRAME;
	return true;
}

static uint32_t search(struct lfb_ranking *ranking, struct lfb_sweep *sweep, uint64_t *seen)
{
	struct adaptive *self = ranking->state;
	struct queues *queues = &self->queues[sweep->hand->partition];
	bool patient = sweep->fruitless < min_u32(lfb_hand_frames(sweep->hand) / 2, LONGEST_WAIT);
	uint32_t frame_no;

	if (unlikely(!load_relaxed(&self->evicting)))
		store_relaxed(&self->evicting, true); /* A5 */
	lfb_shadow_note_freelist(queues, sweep->queued);
	if (sweep->queued && sweep->fruitless >= HOT_SEARCH &&
	    lfb_shadow_waiters(queues) >= FEW_WAITERS)
		lfb_shadow_seat_all(ranking, queues);
	if (unlikely(!lfb_in_credit(queues)) && follow(ranking, queues, sweep, &frame_no, seen))
		return frame_no;
	if (!lfb_probation_pop(ranking, queues, full_length(queues, sweep), sweep, &frame_no,
			       seen)) {
		frame_no = lfb_main_clock_step(ranking, queues, sweep,
					       MAY_AGE | (patient ? MAY_WAIT_FOR_LOG : 0), seen);
		/* The whole clock may be pinned, and then probation must go short. */
		if (!lfb_word_pinned(*seen) || !lfb_sweep_tries_anyway(sweep) ||
		    !lfb_probation_pop(ranking, queues, 1, sweep, &frame_no, seen))
			return frame_no;
	}
	if (frame_no == LFB_NO_FRAME)
		return LFB_NO_FRAME;
	if (lfb_word_usage(*seen) != UNUSED) {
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
	if (!sweep->queued && lfb_shadow_is_waiting(ranking, frame_no))
		lfb_shadow_seat_all(ranking, queues);
	return frame_no;
}

/* A6. */
static uint32_t sample(struct lfb_ranking *ranking, const struct lfb_sweep *sweep, uint64_t *seen)
{
	const struct adaptive *self = ranking->state;
	const struct queues *queues = &self->queues[sweep->hand->partition];
	struct lfb_tag lot = { sweep->fruitless, lfb_hand_position(sweep->hand) +
							 load_relaxed(&queues->shadow_hand) };
	uint32_t frame_no = lfb_hand_frame(sweep->hand, lfb_tag_hash(lot) >> 32);

	*seen = lfb_ranking_word(ranking, frame_no);
	if (!lfb_word_idle(*seen) ||
	    lfb_word_usage(*seen) > (sweep->fruitless - LONG_SEARCH) / STEPS_PER_COUNT ||
	    lfb_shadow_is_waiting(ranking, frame_no))
		return LFB_NO_FRAME;
	return nominate_early(ranking, frame_no, seen);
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

	__builtin_prefetch(lfb_history_line(&self->history, hash_of(ranking, frame_no)), 1);
	prefetch_note(self, frame_no);
}

static void look_for_scan(struct lfb_ranking *ranking)
{
	struct adaptive *self = ranking->state;
	uint64_t returns = 0;

	for (unsigned i = 0; i < ranking->partition_count; i++)
		if (load_relaxed(&self->queues[i].returns))
			returns += atomic_exchange_explicit(&self->queues[i].returns, 0,
							    memory_order_relaxed);
	store_relaxed(&self->scanning,
		      MISSES_PER_RETURN * returns <
			      (uint64_t)SCAN_TICKS * load_relaxed(&self->tick_pages));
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
	if ((add_relaxed(&self->now, 1) + 1) % SCAN_TICKS == 0) {
		look_for_scan(ranking);
		lfb_credit_share(ranking);
	}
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

/* While drops or extras supply the frames, no eviction expires old tickets. */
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

	/* A ring's page starts in the clock, and loses any challenge. */
	if (through_ring) {
		store_relaxed(&self->notes[frame_no].used_at,
			      load_relaxed(&queues->now) - UINT32_MAX / 8);
		return;
	}
	if (ends_tick(self, frame_no, seen))
		tick(ranking);
}

static void line_up(struct lfb_ranking *ranking, const uint32_t *frames, uint32_t count)
{
	struct adaptive *self = ranking->state;
	struct queues *queues = queues_of(ranking, frames[0]);
	uint32_t ghost_seats[LFB_MOST_LINED_UP] = { 0 };
	struct comeback comebacks[LFB_MOST_LINED_UP];

	for (uint32_t i = 0; i < count; i++)
		foresee(ranking, frames[i]);

	uint32_t known = recall(ranking, frames, count, ghost_seats, comebacks);

	if (known && lfb_in_credit(queues)) /* Else it would only age the pages twice. */
		judge(ranking, queues, comebacks, known);
	lfb_shadow_admit(ranking, frames, ghost_seats, count);

	uint32_t tail = lfb_probation_push(ranking, queues, frames, count);

	for (uint32_t i = 0; i < count; i++)
		store_relaxed(&self->notes[frames[i]].used_at, load_relaxed(&queues->now));
	for (uint32_t i = 0;
	     unlikely(!load_relaxed(&self->evicting) || lfb_on_trial(queues)) && i < count; i++)
		overflow_into_clock(ranking, queues);
	if (tail % min_u32(load_relaxed(&self->tick_pages), ADMISSIONS_PER_TRIM) < count)
		trim(ranking, queues);
}

/* Another turn on probation. Left to the hand, the page would take a place in the clock. */
static void spared(struct lfb_ranking *ranking, uint32_t frame_no)
{
	uint64_t word = lfb_ranking_word(ranking, frame_no);

	if (lfb_word_resident(word) && is_extra(word))
		lfb_extras_mark(ranking, NULL, frame_no, word);
	if (own_rank(word) & PROBATION)
		lfb_probation_push(ranking, queues_of(ranking, frame_no), &frame_no, 1);
}

static void left(struct lfb_ranking *ranking, uint32_t frame_no, uint64_t last, bool replaced)
{
	struct adaptive *self = ranking->state;
	const struct queues *queues = queues_of(ranking, frame_no);
	uint64_t hash = hash_of(ranking, frame_no);
	uint32_t ghost_seat = lfb_shadow_leave(ranking, frame_no, hash, last, replaced);

	if (!replaced)
		return;

	uint32_t idle = min_u32(idle_ticks(self, queues, frame_no), HISTORY_MARK_MASK);
	struct lfb_departure departure = { .from_main = !(own_rank(last) & PROBATION),
					   .mark = idle,
					   .used_at = load_relaxed(&queues->now) - idle,
					   .ghost_seat = ghost_seat };

	if (departure.from_main) {
		if (ends_tick(self, frame_no, last)) {
			add_relaxed(&self->main_now, 1);
			send_round(ranking);
		}
		departure.mark = load_relaxed(&queues->main_now);
	}
	lfb_history_note(&self->history, hash, &departure, load_relaxed(&queues->now));
}

static void set_proportions(struct lfb_ranking *ranking, uint32_t frames)
{
	struct adaptive *self = ranking->state;
	uint32_t tick_pages = (frames + TICKS_PER_POOL - 1) / TICKS_PER_POOL;

	assert(tick_pages && ranking->partition_count);
	store_relaxed(&self->frames, frames);
	store_relaxed(&self->tick_pages, tick_pages);
	store_relaxed(&self->pool_ticks, frames / tick_pages);
	store_relaxed(&self->margin_ticks, (frames / tick_pages + 7) / 14);
	lfb_target_fit(&self->target, frames, ranking->partition_count);
	send_round(ranking);
}

static void resized(struct lfb_ranking *ranking)
{
	struct adaptive *self = ranking->state;
	uint32_t before = load_relaxed(&self->frames);
	uint32_t frames =
		max_u32(lfb_ranking_frames(ranking), LEAST_FRAMES * ranking->partition_count);

	for (unsigned i = 0; i < ranking->partition_count; i++) {
		lfb_probation_fit(&self->queues[i]);
		lfb_shadow_fit(ranking, &self->queues[i]);
		lfb_extras_fit(self, &self->queues[i]);
	}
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
	store_relaxed(&self->scanning, true);
	set_proportions(ranking, ranking->frame_count);
	self->notes = lfb_map(ranking->frame_count * sizeof(*self->notes));
	self->seats = lfb_map(ranking->frame_count * sizeof(*self->seats));

	int error = self->notes && self->seats ? 0 : -ENOMEM;

	error = error ? error : lfb_extras_open(self, ranking->frame_count);
	error = error ? error : lfb_history_open(&self->history, ranking->frame_count);
	for (unsigned i = 0; i < ranking->partition_count && !error; i++) {
		self->queues[i].hand = &ranking->hands[i];
		error = lfb_probation_open(&self->queues[i]);
		error = error ? error : lfb_shadow_open(&self->queues[i]);
	}
	return error;
}

static void close_adaptive(struct lfb_ranking *ranking)
{
	struct adaptive *self = ranking->state;

	for (unsigned i = 0; i < ranking->partition_count; i++) {
		lfb_probation_close(&self->queues[i]);
		lfb_shadow_close(&self->queues[i]);
	}
	lfb_extras_close(self, ranking->frame_count);
	lfb_unmap((void *)self->seats, ranking->frame_count * sizeof(*self->seats));
	lfb_history_close(&self->history);
	lfb_unmap(self->notes, ranking->frame_count * sizeof(*self->notes));
	lfb_free(self);
}

/* What a hit makes of each rank whose shadow's part goes @from, @to. Young pages stay so (A2). */
#define AFTER_HIT(from, to)                                                                        \
	[(from) | 0] = (to) | FRESH | 1, [(from) | 1] = (to) | FRESH | 2,                          \
		  [(from) | 2] = (to) | FRESH | 3, [(from) | 3] = (to) | FRESH | 4,                \
		  [(from) | 4] = (to) | FRESH | MAX_COUNT,                                         \
		  [(from) | MAX_COUNT] = (to) | FRESH | MAX_COUNT,                                 \
		  [(from) | FRESH | 1] = (to) | FRESH | 2,                                         \
		  [(from) | FRESH | 2] = (to) | FRESH | 3,                                         \
		  [(from) | FRESH | 3] = (to) | FRESH | 4,                                         \
		  [(from) | FRESH | 4] = (to) | FRESH | MAX_COUNT,                                 \
		  [(from) | FRESH | MAX_COUNT] = (to) | FRESH | MAX_COUNT,                         \
		  [(from) | PROBATION | UNUSED] = (to) | PROBATION | HIT,                          \
		  [(from) | PROBATION | WON] = (to) | PROBATION | HIT,                             \
		  [(from) | PROBATION | HIT] = (to) | PROBATION | HIT,                             \
		  [(from) | YOUNG | UNUSED] = (to) | YOUNG | UNUSED,                               \
		  [(from) | YOUNG | WON] = (to) | YOUNG | WON,                                     \
		  [(from) | YOUNG | HIT] = (to) | YOUNG | HIT

const struct lfb_policy lfb_adaptive_policy = {
	.version = LFB_POLICY_VERSION,
	.name = "adaptive",
	.first_rank = IN_SHADOW(1) | YOUNG | UNUSED,
	.prefetched_rank = IN_SHADOW(1) | YOUNG | HIT,
	.rank_after_hit = {
		AFTER_HIT(0, IN_SHADOW(1)),
		AFTER_HIT(IN_SHADOW(0), IN_SHADOW(1)),
		AFTER_HIT(IN_SHADOW(1), IN_SHADOW(2)),
		AFTER_HIT(IN_SHADOW(2), IN_SHADOW(3)),
		AFTER_HIT(IN_SHADOW(3), IN_SHADOW(4)),
		AFTER_HIT(IN_SHADOW(4), IN_SHADOW(MAX_COUNT)),
		AFTER_HIT(IN_SHADOW(MAX_COUNT), IN_SHADOW(MAX_COUNT)),
	},
	.revisits_below = SHADOW_USE,
	.nominate = nominate,
	.open = open_adaptive,
	.close = close_adaptive,
	.foresee = foresee,
	.admitted = admitted,
	.line_up = line_up,
	.revisited = lfb_shadow_readmit,
	.spared = spared,
	.left = left,
	.resized = resized,
};
