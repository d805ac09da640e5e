/*
 * full_wrap.c - A thread pauses while its frame goes through every generation.
 *
 * The frame then holds a stranger's page under the very same state word, so the
 * paused thread's CAS succeeds, and only its second look at the tag can save it (F3).
 * The pause hook plays the other threads' part, so these cases need no scheduler.
 */
#include <stdio.h>

#include "harness/flags.h"
#include "harness/watchdog.h"
#include "support/require.h"
#include "sys/pause.h"
#include "worker/worker.h"
#include "workload/steps.h"

#define FRAMES 16
#define LIVES (STATE_GENERATION / STATE_LIFE + 1)

/* Every frame but one is pinned, so each miss reuses that one. */
static struct world world;
static struct actor sleeper, others;
static struct lfb_frame *frame;

static enum lfb_pause_point pause_at;
static bool wrap_due;

static struct spot spot_in(enum file_role role, uint64_t page_no)
{
	return (struct spot){ &world.models[role], world.files[role], page_no };
}

#define OWN_PAGE spot_in(FILE_CONSTANT, 0)
#define STRANGER spot_in(FILE_MAIN, 0)

static void live_through_all_generations(void)
{
	uint64_t word = frame->state;

	for (uint64_t life = 1; life <= LIVES; life++) {
		REQUIRE(step_read(&others, spot_in(FILE_MAIN, life % 2)));
		watchdog_feed();
	}
	if (word & STATE_DIRTY)
		REQUIRE(step_update(&others, STRANGER));
	/* The policy may have ranked the two pages differently. It could as well not have. */
	frame->state = state_with_rank(frame->state, 0) | (word ^ state_with_rank(word, 0)) |
		       (word & STATE_BIAS);
	REQUIRE(frame->state == word);
}

static void wrap_when_due(enum lfb_pause_point point)
{
	if (!wrap_due || point != pause_at)
		return;
	wrap_due = false;
	live_through_all_generations();
}

static void wrap_at(enum lfb_pause_point point)
{
	pause_at = point;
	wrap_due = true;
}

static void quick_pin(void)
{
	wrap_at(LFB_PAUSE_PIN_CHECKED_TAG);
	REQUIRE(step_read(&sleeper, OWN_PAGE));
}

static void heat(void)
{
	for (unsigned use = 0; use < STATE_RANKS; use++)
		REQUIRE(step_read(&sleeper, OWN_PAGE));
}

static void hot_pin(void)
{
	sleeper.worker->hit.pins_until_offer = INT64_MAX;
	heat();
	quick_pin();
}

/* The yardsticks that hear of every hit have no slot pins. */
static void slot_pin(void)
{
	heat();
	wrap_at(frame->state & STATE_SATURATED ? LFB_PAUSE_SLOT_CHOSEN : LFB_PAUSE_PIN_CHECKED_TAG);
	REQUIRE(step_read(&sleeper, OWN_PAGE));
}

static void slow_pin(void)
{
	wrap_at(LFB_PAUSE_PIN_CHECKED_TAG);
	REQUIRE(step_ring_read(&sleeper, OWN_PAGE));
}

static void view(void)
{
	wrap_at(LFB_PAUSE_VIEW_CHECKED_TAG);
	REQUIRE(!step_view(&sleeper, OWN_PAGE));
}

static void pin_of_view(void)
{
	wrap_at(LFB_PAUSE_PIN_CHECKED_TAG);
	REQUIRE(!step_pin_view(&sleeper, OWN_PAGE));
}

/* It evicts the stranger, which is fair, and must unlink the stranger's tag. */
static void eviction(void)
{
	wrap_at(LFB_PAUSE_EVICT_CHOSE_VICTIM);
	REQUIRE(step_read(&sleeper, spot_in(FILE_CONSTANT, 1)));
}

/* The stranger is dirty, and must not be dropped. */
static void truncation(void)
{
	struct spot doomed = spot_in(FILE_ELASTIC, 1);

	REQUIRE(model_begin_growing(doomed.model, 1));
	REQUIRE(lfb_file_extend(sleeper.worker, doomed.file, 1, NULL) == 0);
	model_end_growing(doomed.model, doomed.page_no, 1);
	REQUIRE(step_update(&sleeper, doomed) && model_begin_shrinking(doomed.model));
	wrap_at(LFB_PAUSE_FENCE_CHECKED_TAG);
	REQUIRE(lfb_file_truncate(sleeper.worker, doomed.file, 1) == 0);
	model_end_shrinking(doomed.model, 1);
}

static const struct {
	const char *name;
	void (*run)(void);
} cases[] = {
	{ "a pin by way of a hint", quick_pin },
	{ "a pin of a hot page", hot_pin },
	{ "a pin in a slot", slot_pin },
	{ "a pin by way of the table", slow_pin },
	{ "a view", view },
	{ "a pin of a view", pin_of_view },
	{ "an eviction", eviction },
	{ "a truncation", truncation },
};

static void run_case(void (*run)(void), const char *policy)
{
	lfb_page ballast[FRAMES - 1], page;

	world_open(&world, &(struct plan){ .policy = policy,
					   .frames = FRAMES,
					   .partitions = 1,
					   .main_pages = 2,
					   .apart_pages = COUNT_OF(ballast),
					   .no_reclaimers = true });
	actor_open(&sleeper, &world, flags.seed);
	actor_open(&others, &world, flags.seed);
	for (size_t i = 0; i < COUNT_OF(ballast); i++)
		checked_pin(&others, spot_in(FILE_APART, i), LFB_UNLATCHED, 0, &ballast[i]);
	REQUIRE(checked_pin(&sleeper, OWN_PAGE, LFB_SHARED, 0, &page));
	frame = page.private_frame;
	lfb_unpin(sleeper.worker, &page);

	run();
	REQUIRE(!wrap_due);
	REQUIRE(step_read(&others, STRANGER) && step_read(&others, OWN_PAGE));
	for (size_t i = 0; i < COUNT_OF(ballast); i++)
		lfb_unpin(others.worker, &ballast[i]);
	world_close(&world);
}

int main(int argc, char **argv)
{
	flags_parse(argc, argv, "Wraps a frame's generation under a paused thread.", NULL);
	flags_threads(1, 1, 1);
	watchdog_start(flags.patience_ns);
	lfb_pause_set_hook(wrap_when_due);
	for (uint64_t turn = 0; flags_go_on(turn, 1, 1); turn++)
		for (size_t i = 0; i < COUNT_OF(cases); i++) {
			printf("%s, under %s\n", cases[i].name, flags_policy(turn));
			run_case(cases[i].run, flags_policy(turn));
		}
	printf("each survives a full wrap\n");
	watchdog_stop();
	return 0;
}
