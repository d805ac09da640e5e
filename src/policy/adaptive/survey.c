/*
 * survey.c - Whether the working set is moving, as a sample of the frames shows it.
 *
 * The first pass over a new working set looks just like a scan. Only the second tells them
 * apart, and by then probation has thrown the pages out. So the policy pays for one move, and
 * then expects more: it follows, until that stops paying (A7, A8).
 *
 * That price is highest for a set that takes the whole pool, since a clock that filled in order
 * loses its step too (A11). So a new pool follows on trial, and goes on if it has such a set (A5).
 *
 * Hits leave no time, and the hand may be long in coming. But the same few frames, looked at
 * often, give last uses that are nearly exact, and each stands for its neighbours (as in
 * SHARDS: Waldspurger et al., FAST 2015).
 */
#include "policy/adaptive/survey.h"

#include "policy/adaptive/parts.h"

/* LRU reaches back over more than a pool of misses if the same pages keep being missed. */
#define LONGEST_REACH (2 * TICKS_PER_POOL)
#define ALL_WASTED 1024U
#define NO_LIFE UINT16_MAX
/* Even a short probation would catch a second use that comes within so many ticks. */
#define QUICK_REUSE 8U
/* In a scan, fewer than one miss in so many is of a page that the history knows. */
#define MISSES_PER_RETURN 32
/* A11. In a clock that is in step, fewer than one miss in so many is a quick return. */
#define MISSES_PER_MISTAKE 8U

/* A5. The trial has a survey at the first eviction, and so many in all. */
#define TRIAL_SURVEYS 3U
/* It is passed if under one page in so many is unused, and is hopeless if over so many in 8 are. */
#define PAGES_PER_UNUSED 15U
#define HOPELESS_EIGHTHS 5U
/* Returns are counted generously, so a saved hit weighs as much as so many of them. */
#define SAVED_WEIGHT 4
/* Following again within so many pools of misses shows that it stopped too soon. */
#define REGRET_POOLS 4U
/* However small the pool, fewer misses than this are no reason to follow. */
#define LEAST_MISSES 16

/* Counts of the sample's frames. */
struct findings {
	uint32_t pages;
	uint32_t stayed;  /* Those of them that the last survey saw too. */
	uint32_t proven;  /* Those of them that have had a second use. */
	uint32_t reused;  /* New pages that had their second use. */
	uint32_t rescued; /* Those of them that probation would have evicted first. */
	uint32_t wasted;  /* New pages that left without one. */
	uint32_t saved;	  /* Hits that LRU would have missed. */
	/* Reused pages in the clock, by the ticks since their last use. */
	uint8_t idle_for[LONGEST_REACH + 1];
};

/* The lead stays between this and @most_lead_pools, so an old verdict is soon overturned. */
static int64_t least_lead(uint32_t frame_count)
{
	return -(int64_t)(frame_count / 3) - LEAST_MISSES;
}

void lfb_survey_open(struct lfb_survey *survey)
{
	store_relaxed(&survey->following, true);
	store_relaxed(&survey->on_trial, true);
	store_relaxed(&survey->lead, INT64_MAX);
}

void lfb_survey_begin(struct lfb_survey *survey, uint32_t now, uint32_t frame_count)
{
	int64_t lead = load_relaxed(&survey->lead), half = frame_count / 2;

	/* As if long ago: a new size may well change the verdict, and that is no regret. */
	store_relaxed(&survey->decided_at, now - REGRET_POOLS * TICKS_PER_POOL);
	store_relaxed(&survey->most_lead_pools, 1);
	store_relaxed(&survey->scanning, true);
	lead = lead < half ? lead : half;
	store_relaxed(&survey->lead,
		      load_relaxed(&survey->following) ? lead : least_lead(frame_count));
	for (unsigned i = 0; i < SURVEY_FRAMES; i++) {
		store_relaxed(&survey->sightings[i].life, NO_LIFE);
		store_relaxed(&survey->sightings[i].reused, true); /* So it is no waste. */
	}
}

static void look_at(struct lfb_ranking *ranking, uint32_t frame_no, uint32_t now,
		    struct lfb_sighting *last, struct findings *found)
{
	struct adaptive *self = ranking->state;
	struct note *note = &self->notes[frame_no];
	uint64_t word = lfb_ranking_word(ranking, frame_no);
	uint32_t used_at = load_relaxed(&note->used_at), before = load_relaxed(&last->used_at);
	bool reused = load_relaxed(&last->reused);
	unsigned rank = lfb_word_rank(word);

	if (!lfb_word_resident(word))
		return;

	bool stayed = load_relaxed(&last->life) == (uint16_t)lfb_word_life(word);

	found->pages++;
	found->stayed += stayed;
	if (!stayed) {
		store_relaxed(&last->life, (uint16_t)lfb_word_life(word));
		found->wasted += !reused;
		reused = false;
	}
	if (!(rank & PROBATION)) {
		if (rank & FRESH) {
			if (lfb_word_idle(word))
				lfb_ranking_set_rank(ranking, frame_no, word, rank & ~FRESH);
			store_relaxed(&note->used_at, used_at = now);
		}
		/* If the hand saw the hit first, it left a new time. A first sight is too soon. */
		if (stayed && (rank & FRESH || used_at != before)) {
			uint32_t reach = load_relaxed(&self->survey.reach) + SURVEY_TICKS;
			uint32_t gap = ticks_since(before, now);

			found->reused += !reused;
			found->rescued += !reused && gap >= QUICK_REUSE;
			/* The reach may be a quarter short, and a saved hit weighs much. */
			found->saved += gap > reach + reach / 4;
			reused = true;
		}
		/* A challenge's winner was reused too. It shows in a use after its birth. */
		if (reused || !was_born_at(self, frame_no, used_at))
			found->idle_for[min_u32(ticks_since(used_at, now), LONGEST_REACH)]++;
	}
	found->proven += reused;
	store_relaxed(&last->used_at, used_at);
	store_relaxed(&last->reused, reused);
}

/*
 * LRU would have dropped the pages that are idle beyond its reach, and would have kept in their
 * frames what probation has evicted since. Pages that were never reused are left out, since
 * losing those shows no move. A quarter is allowed for the errors of sampling and of ticks.
 */
static uint32_t find_reach(const struct lfb_ranking *ranking, const struct findings *found,
			   uint32_t stride)
{
	const struct adaptive *self = ranking->state;
	uint64_t on_probation = 0, dropped = 0, tick_pages = load_relaxed(&self->tick_pages);
	uint32_t reach = LONGEST_REACH;

	for (unsigned i = 0; i < ranking->partition_count; i++)
		on_probation += probation_length(&self->queues[i]);
	for (; reach * tick_pages > on_probation; reach--) {
		dropped += (uint64_t)found->idle_for[reach] * stride;
		if (4 * dropped >= 3 * (reach * tick_pages - on_probation))
			break;
	}
	return reach;
}

static uint32_t collect(_Atomic uint32_t *count)
{
	return load_relaxed(count) ? atomic_exchange_explicit(count, 0, memory_order_relaxed) : 0;
}

/* How many misses following has saved since the last survey, or would have. */
static int64_t gain(struct lfb_ranking *ranking, const struct findings *found, int64_t stride)
{
	struct adaptive *self = ranking->state;
	struct lfb_survey *survey = &self->survey;
	int64_t within_reach = 0, beyond_reach = 0;

	for (unsigned i = 0; i < ranking->partition_count; i++) {
		within_reach += collect(&self->queues[i].returns_within_reach);
		beyond_reach += collect(&self->queues[i].returns_beyond_reach);
	}
	store_relaxed(&survey->scanning,
		      MISSES_PER_RETURN * (within_reach + beyond_reach) <
			      SURVEY_TICKS * (int64_t)load_relaxed(&self->tick_pages));

	if (!load_relaxed(&survey->following))
		return within_reach - SAVED_WEIGHT * stride * found->saved;

	uint32_t waste =
		(load_relaxed(&survey->waste) * SURVEY_FRAMES + found->wasted * ALL_WASTED) /
		(SURVEY_FRAMES + found->wasted + found->reused);

	store_relaxed(&survey->waste, waste);
	/*
	 * Probation would have missed each rescued page twice. But it might have kept a page that
	 * returns, if what pushed that out was waste; and all waste counts for a little, since
	 * after a long scan the history knows no one. The weights were found by trial.
	 */
	return within_reach + stride * found->rescued - 2 * beyond_reach * waste / ALL_WASTED -
	       (stride * found->wasted + 2) / 4;
}

/* Challenges leave a hand anywhere. Frames were filled in order, so the first may be the oldest. */
static void rewind_hands(struct lfb_ranking *ranking)
{
	for (unsigned i = 0; i < ranking->partition_count; i++) {
		struct lfb_hand *hand = &ranking->hands[i];
		uint64_t position = lfb_hand_position(hand), lap = lfb_hand_frames(hand);

		lfb_hand_move(hand, position, position - position % lap + lap);
	}
}

static void start_following(struct lfb_ranking *ranking, struct lfb_survey *survey, uint32_t now,
			    uint32_t frame_count)
{
	bool regrets =
		ticks_since(load_relaxed(&survey->decided_at), now) < REGRET_POOLS * TICKS_PER_POOL;
	uint8_t pools = regrets ? 1 + REGRET_POOLS : 1;

	store_relaxed(&survey->most_lead_pools, pools);
	store_relaxed(&survey->lead, (int64_t)pools * frame_count - frame_count / 2);
	store_relaxed(&survey->waste, 0);
	store_relaxed(&survey->following, true);
	store_relaxed(&survey->decided_at, now);
	rewind_hands(ranking);
}

static void stop_following(struct lfb_survey *survey, uint32_t now, int64_t lead)
{
	store_relaxed(&survey->lead, lead);
	store_relaxed(&survey->following, false);
	store_relaxed(&survey->decided_at, now);
}

static void decide(struct lfb_ranking *ranking, struct lfb_survey *survey, uint32_t now,
		   uint32_t frame_count, int64_t gained)
{
	int64_t lead = load_relaxed(&survey->lead) + gained, least = least_lead(frame_count);
	int64_t most = (int64_t)load_relaxed(&survey->most_lead_pools) * frame_count;
	bool following = load_relaxed(&survey->following);

	if (lead > 0 && !following)
		start_following(ranking, survey, now, frame_count);
	else if (lead <= 0 && following)
		stop_following(survey, now, least);
	else
		store_relaxed(&survey->lead, lead < least ? least : lead > most ? most : lead);
}

/* A5. Each eviction on trial may cost a miss. So it is short, and failing it proves little. */
static void hold_trial(struct adaptive *self, uint32_t now, uint32_t frame_count,
		       const struct findings *found)
{
	struct lfb_survey *survey = &self->survey;
	uint32_t unused = found->pages - found->proven;
	uint8_t held = load_relaxed(&survey->trial_surveys) + 1;

	/* The first survey after a resize has a new sample, and sees no second use. */
	if (!load_relaxed(&self->evicting) || !found->stayed)
		return;
	store_relaxed(&survey->trial_surveys, held);
	if (unused * PAGES_PER_UNUSED < found->pages) {
		store_relaxed(&survey->on_trial, false);
	} else if (held >= TRIAL_SURVEYS || 8 * unused > HOPELESS_EIGHTHS * found->pages) {
		store_relaxed(&survey->on_trial, false);
		stop_following(survey, now, -(int64_t)(frame_count / 8) - LEAST_MISSES);
	}
}

/* A11. Whichever way of choosing victims is in force stays so until it makes many mistakes. */
static void check_step(struct lfb_ranking *ranking, uint32_t frame_count)
{
	struct adaptive *self = ranking->state;
	struct lfb_survey *survey = &self->survey;
	uint32_t usual = SURVEY_TICKS * load_relaxed(&self->tick_pages) / MISSES_PER_MISTAKE;
	uint32_t mistakes = load_relaxed(&survey->mistakes);
	bool out_of_step = load_relaxed(&survey->out_of_step);

	for (unsigned i = 0; i < ranking->partition_count; i++)
		mistakes += collect(&self->queues[i].quick_returns);
	mistakes -= min_u32(mistakes, usual);

	/* Putting the order right takes a move or two, so going by age is allowed more. */
	bool failed = mistakes > (out_of_step ? frame_count + frame_count / 2 : frame_count / 4);
	bool following = load_relaxed(&survey->following);

	store_relaxed(&survey->mistakes, following && !failed ? mistakes : 0);
	store_relaxed(&survey->out_of_step, following && (failed ? !out_of_step : out_of_step));
}

/* Every @stride'th frame under the hands. Returns how many that is. */
static uint32_t choose_sample(const struct lfb_ranking *ranking, uint32_t stride, uint32_t *sample)
{
	uint32_t count = 0, offset = stride / 2;

	for (unsigned i = 0; i < ranking->partition_count && count < SURVEY_FRAMES; i++) {
		uint32_t frames = lfb_hand_frames(&ranking->hands[i]);

		for (; offset < frames && count < SURVEY_FRAMES; offset += stride)
			sample[count++] = ranking->hands[i].first_frame + offset;
		offset -= frames;
	}
	return count;
}

void lfb_survey_take(struct lfb_ranking *ranking, uint32_t now)
{
	struct adaptive *self = ranking->state;
	uint32_t frame_count = load_relaxed(&self->frames);
	uint32_t stride = (frame_count + SURVEY_FRAMES - 1) / SURVEY_FRAMES;
	uint32_t sample[SURVEY_FRAMES], count = choose_sample(ranking, stride, sample);
	struct findings found = { 0 };

	for (uint32_t i = 0; i < count; i++) {
		lfb_ranking_prefetch(ranking, sample[i]);
		__builtin_prefetch(&self->notes[sample[i]]);
	}
	for (uint32_t i = 0; i < count; i++)
		look_at(ranking, sample[i], now, &self->survey.sightings[i], &found);
	store_relaxed(&self->survey.reach, find_reach(ranking, &found, stride));

	int64_t gained = gain(ranking, &found, stride);

	if (load_relaxed(&self->survey.on_trial))
		hold_trial(self, now, frame_count, &found);
	else
		decide(ranking, &self->survey, now, frame_count, gained);
	check_step(ranking, frame_count);
}
