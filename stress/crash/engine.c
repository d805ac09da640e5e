/*
 * engine.c - Logged changes from many threads, with checkpoints among them.
 */
#include "engine.h"

#include "harness/flags.h"
#include "kit/team.h"
#include "policy/policy.h"
#include "support/async.h"
#include "support/page.h"
#include "support/require.h"

const char *const engine_paths[ENGINE_FILES] = { "old.db", "new.db" };

struct engine {
	const struct engine_plan *plan;
	struct ledger *ledger;
	lfb_pool *pool;
	lfb_file *files[ENGINE_FILES];
	/* For each thread, a bound below an LSN that it may have taken and not yet marked. */
	_Atomic uint64_t unmarked[ENGINE_MAX_THREADS];
};

struct client {
	struct engine *engine;
	unsigned number;
	lfb_worker *worker;
	struct rng rng;
};

static uint64_t next_lsn(struct engine *engine)
{
	return WAL_START + engine->ledger->wal.appended + 1;
}

/* Every change below the result has been marked dirty. */
static uint64_t marked_below(struct engine *engine)
{
	uint64_t lsn = next_lsn(engine);

	for (unsigned i = 0; i < engine->plan->threads; i++) {
		uint64_t unmarked = engine->unmarked[i];

		if (unmarked && unmarked < lsn)
			lsn = unmarked;
	}
	return lsn;
}

static void promise(struct engine *engine, uint64_t safe_below)
{
	uint64_t known = engine->ledger->safe_below;

	while (known < safe_below &&
	       !atomic_compare_exchange_weak(&engine->ledger->safe_below, &known, safe_below))
		;
}

static void change_a_page(struct client *client)
{
	struct engine *engine = client->engine;
	uint64_t file_no = rng_below(&client->rng, ENGINE_FILES);
	uint64_t pages = lfb_file_pages(engine->files[file_no]);
	uint64_t page_no = rng_below(&client->rng, pages), lsn;
	unsigned pin_flags = rng_one_in(&client->rng, 4)   ? LFB_PIN_BULK_WRITE
			     : rng_one_in(&client->rng, 4) ? LFB_PIN_ASYNC
							   : 0;
	lfb_page page;

	REQUIRE(pin_patiently(client->worker, engine->files[file_no], page_no, LFB_EXCLUSIVE,
			      pin_flags, &page) == 0);
	engine->unmarked[client->number] = next_lsn(engine);
	lsn = wal_append(&engine->ledger->wal);
	engine->ledger->changed[lsn] = (uint16_t)(file_no * ENGINE_MAX_PAGES + page_no);
	page_fill(page.data, ENGINE_PAGE_SIZE, file_no, page_no, lsn);
	lfb_mark_dirty(client->worker, &page, lsn);
	engine->unmarked[client->number] = 0;
	lfb_unpin(client->worker, &page);
}

static void checkpoint(struct client *client)
{
	struct engine *engine = client->engine;
	uint64_t safe_below = marked_below(engine), file_no = rng_below(&client->rng, 4);
	lfb_checkpoint_options options = {
		.file = file_no < ENGINE_FILES ? engine->files[file_no] : NULL,
		.write_only = rng_one_in(&client->rng, 4),
	};

	if (rng_one_in(&client->rng, 2))
		options.below_lsn = safe_below -=
			rng_below(&client->rng, safe_below < 20 ? safe_below : 20);
	REQUIRE(lfb_checkpoint_with(client->worker, &options) == 0);
	if (!options.file && !options.write_only)
		promise(engine, safe_below);
}

static void trust_the_recovery_lsn(struct engine *engine)
{
	uint64_t marked = marked_below(engine), at_risk = lfb_recovery_lsn(engine->pool);

	promise(engine, at_risk && at_risk < marked ? at_risk : marked);
}

static void grow(struct client *client)
{
	lfb_file *file = client->engine->files[1];

	if (lfb_file_pages(file) + ENGINE_MAX_THREADS < ENGINE_MAX_PAGES)
		REQUIRE(lfb_file_extend(client->worker, file, 1, &(uint64_t){ 0 }) == 0);
}

static void serve(struct team *team, void *arg)
{
	struct client *client = arg;
	const struct engine_plan *plan = client->engine->plan;

	(void)team;
	for (unsigned i = 0; i < plan->changes / plan->threads; i++) {
		change_a_page(client);
		if (rng_one_in(&client->rng, 10))
			grow(client);
		if (rng_one_in(&client->rng, 40))
			checkpoint(client);
		if (rng_one_in(&client->rng, 4))
			trust_the_recovery_lsn(client->engine);
	}
}

static void open_engine(struct engine *engine)
{
	lfb_pool_options options = engine->plan->options;
	lfb_worker *worker;

	options.page_size = ENGINE_PAGE_SIZE;
	options.size_bytes = 32 * ENGINE_PAGE_SIZE;
	options.hook_arg = &engine->ledger->wal;
	REQUIRE(flags_open_pool(&options, &engine->pool) == 0);
	REQUIRE(lfb_worker_open(engine->pool, &worker) == 0);
	REQUIRE(lfb_file_open(worker, engine_paths[0], 0, &engine->files[0]) == 0);
	REQUIRE(lfb_file_open(worker, engine_paths[1], LFB_CREATE_NEW, &engine->files[1]) == 0);
	REQUIRE(lfb_file_extend(worker, engine->files[1], 1, &(uint64_t){ 0 }) == 0);
}

void engine_run(const struct engine_plan *plan, struct ledger *ledger)
{
	struct engine engine = { .plan = plan, .ledger = ledger };
	struct client clients[ENGINE_MAX_THREADS];
	unsigned threads = plan->threads;

	REQUIRE(threads <= ENGINE_MAX_THREADS && plan->changes <= ENGINE_MAX_CHANGES);
	open_engine(&engine);
	for (unsigned i = 0; i < threads; i++) {
		clients[i] = (struct client){ &engine, i, .rng = { plan->seed << 8 | i } };
		REQUIRE(lfb_worker_open(engine.pool, &clients[i].worker) == 0);
	}
	struct team *team = team_start("client", threads, serve, clients, sizeof(*clients));

	REQUIRE(team);
	team_join(team);
	REQUIRE(lfb_pool_close(engine.pool) == 0);
	promise(&engine, next_lsn(&engine));
}

struct engine_plan engine_plan(uint64_t seed, unsigned variant)
{
	unsigned policies = 1;

	while (lfb_policies[policies])
		policies++;
	return (struct engine_plan){
		.options = { .flush_log = wal_flush,
			     .policy = lfb_policies[variant % policies]->name,
			     .no_background_threads = variant & 2,
			     .prefer_clean = variant & 4,
			     .partitions = variant & 8 ? 4 : 1,
			     .no_io_uring = variant % 3 == 2 },
		.threads = variant & 1 ? ENGINE_MAX_THREADS : 1,
		.changes = 800,
		.seed = seed * 1000 + variant,
	};
}
