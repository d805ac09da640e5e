/*
 * life.c - Clients that change, commit, extend and checkpoint at random.
 *
 * Each spreads its checkpoints among its changes, so that even one client alone makes
 * the races of the recipe, and makes them again from the same seed.
 */
#include "crash/recovery/life.h"

#include <sched.h>

#include "crash/recovery/judge.h"
#include "crash/recovery/store.h"
#include "harness/watchdog.h"
#include "kit/team.h"
#include "support/require.h"

#define FIRST_PAGES 24
#define HOT_PAGES 4
/* A host takes a while to stop, and its pins must be right meanwhile. */
#define STEPS_AFTER_ERROR 30
/* Only an error that sticks could fail so many in a row. */
#define MAX_RECOVERIES 200

struct life {
	struct history *history;
	struct store store;
	atomic_int steps_left, steps_to_stop;
	atomic_bool failed;
	uint64_t lost_before; /* The kernel's count at the last recovery. */
	pthread_mutex_t growth_lock;
};

enum checkpoint_phase { IDLE, BEGUN, WRITTEN };

struct client {
	struct life *life;
	unsigned number;
	lfb_worker *worker;
	struct rng rng;
	enum checkpoint_phase phase;
	uint64_t redo_point;
};

/* Returns true if there is no error. Only the disk may cause one. */
static bool check(struct life *life, lfb_worker *worker, int error)
{
	if (error && kernel_counts().lost_sectors == life->lost_before &&
	    life->history->plan.mistake == NO_MISTAKE)
		DIE("an error on a sound disk: %s", lfb_last_error(worker));
	if (error)
		life->failed = true;
	return !error;
}

static void advance_checkpoint(struct client *client)
{
	struct store *store = &client->life->store;

	if (client->phase == IDLE) {
		client->redo_point = store_begin_checkpoint(store);
		if (store->plan->writes_twice) /* Any LSN will do. */
			client->redo_point -= rng_below(
				&client->rng, client->redo_point < 32 ? client->redo_point : 32);
		client->phase = BEGUN;
	} else if (client->phase == BEGUN) {
		int error = store_write_checkpoint(store, client->worker, client->redo_point);

		client->phase = check(client->life, client->worker, error) ? WRITTEN : IDLE;
	} else {
		store_end_checkpoint(store, client->redo_point);
		client->phase = IDLE;
	}
}

/* What other threads could do between a change's record and its mark. */
static void dawdle(struct client *client, const struct change *change)
{
	const struct store *store = &client->life->store;

	if (store->plan->clients > 1)
		sched_yield();
	/* Only a page that is still clean lets this thread checkpoint under its own latch. */
	if (store->plan->mistake == LATE_DIRTY_MARK && client->phase == IDLE &&
	    change->record.previous_lsn < store->log->start)
		do
			advance_checkpoint(client);
		while (client->phase != IDLE);
}

static void change_a_page(struct client *client)
{
	struct store *store = &client->life->store;
	struct rng *rng = &client->rng;
	unsigned file_no = (unsigned)rng_below(rng, KERNEL_FILES);
	uint64_t pages = rng_one_in(rng, 4) ? HOT_PAGES : lfb_file_pages(store->files[file_no]);
	struct change change = {
		.worker = client->worker,
		.client = client->number,
		.record = { .file_no = file_no, .page_no = rng_below(rng, pages) },
	};

	change.pin_flags = rng_one_in(rng, 4) ? LFB_PIN_BULK_WRITE : 0;
	if (!check(client->life, client->worker, store_begin_change(store, &change)))
		return;
	if (client->phase == IDLE && rng_one_in(rng, 40))
		advance_checkpoint(client);
	store_log_change(store, &change);
	if (rng_one_in(rng, 8))
		dawdle(client, &change);
	store_end_change(store, &change);
}

static void grow(struct life *life, lfb_worker *worker, lfb_file *file, uint64_t count)
{
	pthread_mutex_lock(&life->growth_lock);
	if (lfb_file_pages(file) + count <= FILE_PAGES)
		check(life, worker, lfb_file_extend(worker, file, count, &(uint64_t){ 0 }));
	pthread_mutex_unlock(&life->growth_lock);
}

/* It allows no cut, but moves the recovery LSN. */
static void checkpoint_in_part(struct client *client)
{
	uint64_t choice = rng_below(&client->rng, KERNEL_FILES + 1);
	lfb_checkpoint_options options = {
		.file = choice < KERNEL_FILES ? client->life->store.files[choice] : NULL,
		.write_only = choice == KERNEL_FILES || rng_one_in(&client->rng, 4),
	};

	check(client->life, client->worker, lfb_checkpoint_with(client->worker, &options));
}

static void resize(struct client *client)
{
	const struct store *store = &client->life->store;
	size_t least = store->least_bytes;

	check(client->life, client->worker,
	      lfb_pool_resize(client->worker, least + rng_below(&client->rng, least)));
}

static void serve(struct team *team, void *arg)
{
	struct client *client = arg;
	struct life *life = client->life;
	struct store *store = &life->store;
	struct rng *rng = &client->rng;

	(void)team;
	client->phase = IDLE;
	while (life->steps_left-- > 0 && (!life->failed || life->steps_to_stop-- > 0)) {
		watchdog_feed();
		change_a_page(client);
		if (rng_one_in(rng, 8))
			store_commit(store);
		if (rng_one_in(rng, 30))
			grow(life, client->worker, store->files[rng_below(rng, KERNEL_FILES)], 1);
		if (client->phase != IDLE && rng_one_in(rng, 6))
			advance_checkpoint(client);
		if (rng_one_in(rng, 80))
			checkpoint_in_part(client);
		if (rng_one_in(rng, 60))
			resize(client);
		if (rng_one_in(rng, 4))
			judge_promise(store_safe_end(store));
	}
}

static void recover(struct life *life, lfb_worker *worker)
{
	struct store *store = &life->store;

	life->history->recovering = true;
	for (unsigned tries = 1; store_recover(store, worker); tries++) {
		if (tries == MAX_RECOVERIES)
			DIE("recovery keeps failing: %s", lfb_last_error(worker));
		store_abandon(store, worker);
		life->history->abandons++;
	}
	life->history->recovering = false;
	life->lost_before = kernel_counts().lost_sectors;
	life->failed = false;
	life->steps_to_stop = STEPS_AFTER_ERROR;
	judge_recovered(worker, store->files);
	for (unsigned i = 0; i < KERNEL_FILES; i++)
		if (lfb_file_pages(store->files[i]) < FIRST_PAGES)
			grow(life, worker, store->files[i], FIRST_PAGES);
}

/* Until the steps run out, or soon after an error, which is step 13. */
static void serve_all(struct client *clients, unsigned count)
{
	struct team *others = team_start("client", count - 1, serve, clients + 1, sizeof(*clients));

	REQUIRE(others);
	serve(others, &clients[0]);
	team_join(others);
}

void live(struct history *history, uint64_t seed, unsigned steps)
{
	static struct life life = { .growth_lock = PTHREAD_MUTEX_INITIALIZER };
	static struct client clients[MAX_CLIENTS];
	struct rng seeds = { seed };

	life.history = history;
	life.steps_left = (int)steps;
	judge_start(history);
	store_open(&life.store, &history->plan, &history->log);
	for (unsigned i = 0; i < history->plan.clients; i++) {
		clients[i] = (struct client){ &life, i, .rng = { rng_next(&seeds) } };
		REQUIRE(lfb_worker_open(life.store.pool, &clients[i].worker) == 0);
	}
	for (;;) {
		recover(&life, clients[0].worker);
		serve_all(clients, history->plan.clients);
		if (!life.failed &&
		    check(&life, clients[0].worker, lfb_pool_close(life.store.pool)))
			break;
		store_abandon(&life.store, clients[0].worker);
		history->abandons++;
	}
	judge_promise(history->log.end);
}
