/*
 * life.c - Death comes in a storage call. That call and all later ones fail, which unwinds the
 * clients; a power cut also takes what the disk would have kept at that moment.
 */
#include "life.h"

#include <errno.h>
#include <inttypes.h>
#include <string.h>

#include "kit/team.h"
#include "support/require.h"

enum { STEPS_A_COMMIT = 12, LONGEST_SCAN = KEYS / 8 };

struct client {
	struct life *life;
	unsigned number;
	struct rng rng;
	struct btree_worker worker;
	uint64_t next_key; /* In a scan. */
};

static bool is_call(const struct disk_call *call, enum disk_op op, const char *path)
{
	return (op == DISK_OPS || call->op == op) && (!path || strcmp(call->path, path) == 0);
}

static bool is_fatal(struct life *life, const struct disk_call *call)
{
	const struct death *death = &life->death;

	if (is_call(call, death->op, death->path) && ++life->calls == death->nth &&
	    !death->awaits_log_sync)
		return true;
	return death->awaits_log_sync && life->calls >= death->nth &&
	       is_call(call, DISK_SYNC, LOG_PATH);
}

static int before_call(void *arg, const struct disk_call *call)
{
	struct life *life = arg;

	if (life->counting && is_fatal(life, call) && !atomic_exchange(&life->dead, true)) {
		life->died_in_split = life->recovered && is_call(call, DISK_RESIZE, DATA_PATH);
		if (life->cuts_power)
			life->remains = disk_crash(life->options.pool.storage_arg, &life->rng);
	}
	return life->dead ? -EIO : 0;
}

/* ---- Clients ----------------------------------------------------------- */

static uint64_t own_key(struct client *self)
{
	unsigned clients = self->life->ledger->clients;

	return rng_below(&self->rng, KEYS / clients) * clients + self->number;
}

static int update(struct client *self, uint64_t key)
{
	uint64_t value = rng_one_in(&self->rng, 8) ? 0 : rng_next(&self->rng) | 1;

	ledger_begin(self->life->ledger, self->number, (struct update){ key, value });
	return value ? btree_put(&self->worker, key, value) : btree_remove(&self->worker, key);
}

static int update_in_a_burst(struct client *self)
{
	uint64_t key = own_key(self);
	int error = 0;

	for (unsigned left = self->life->burst; left && !error; left--)
		error = update(self, key);
	return error;
}

static int commit(struct client *self)
{
	struct account *account = &self->life->ledger->accounts[self->number];
	int error = btree_commit(&self->worker);

	/* A sync that was under way at the power cut may succeed after it. */
	if (!error && !self->life->dead)
		account->committed = account->begun;
	return error;
}

static int get(struct client *self)
{
	uint64_t key = own_key(self), value = 0;
	int error = btree_get(&self->worker, key, &value);

	if (error && error != -ENOENT)
		return error;
	REQUIRE(value == self->life->ledger->latest[key]);
	return 0;
}

static bool owns(const struct client *self, uint64_t key)
{
	return key % self->life->ledger->clients == self->number;
}

static void pass_absent_keys(struct client *self, uint64_t end)
{
	for (; self->next_key < end; self->next_key++)
		if (owns(self, self->next_key) && self->life->ledger->latest[self->next_key])
			DIE("a scan left out key %" PRIu64, self->next_key);
}

static bool check_scanned(void *arg, uint64_t key, uint64_t value)
{
	struct client *self = arg;

	REQUIRE(key >= self->next_key && key < KEYS);
	pass_absent_keys(self, key);
	REQUIRE(!owns(self, key) || value == self->life->ledger->latest[key]);
	self->next_key++;
	return true;
}

static int scan(struct client *self)
{
	uint64_t first = self->next_key = rng_below(&self->rng, KEYS - LONGEST_SCAN);
	uint64_t end = first + 1 + rng_below(&self->rng, LONGEST_SCAN);
	int error = btree_scan(&self->worker, first, end - 1, check_scanned, self);

	REQUIRE(self->next_key <= end);
	if (!error)
		pass_absent_keys(self, end);
	return error;
}

static int step(struct client *self)
{
	if (rng_one_in(&self->rng, STEPS_A_COMMIT))
		return commit(self);
	if (rng_one_in(&self->rng, 32))
		return scan(self);
	return rng_one_in(&self->rng, 8) ? get(self) : update_in_a_burst(self);
}

static void serve(struct team *team, void *arg)
{
	struct client *self = arg;
	const struct life *life = self->life;
	int error = 0;

	(void)team;
	for (unsigned left = life->steps / life->ledger->clients; left && !error && !life->dead;
	     left--)
		error = step(self);
	if (error && !life->dead)
		DIE("%s", btree_error(&self->worker));
}

static void run_clients(struct life *life, struct btree *tree, struct rng rng)
{
	struct client clients[MAX_CLIENTS];
	unsigned count = life->ledger->clients;

	for (unsigned i = 0; i < count; i++) {
		clients[i] = (struct client){ life, i, .rng = { rng_next(&rng) } };
		REQUIRE(btree_worker_open(tree, &clients[i].worker) == 0);
	}
	struct team *team = team_start("client", count, serve, clients, sizeof(*clients));

	REQUIRE(team);
	team_join(team);
	for (unsigned i = 0; i < count; i++)
		btree_worker_close(&clients[i].worker);
}

/* ---- Recovery ---------------------------------------------------------- */

static bool collect(void *arg, uint64_t key, uint64_t value)
{
	uint64_t *found = arg;

	REQUIRE(key < KEYS && value && !found[key]);
	found[key] = value;
	return true;
}

static int check_tree(struct life *life, struct btree_worker *worker)
{
	static uint64_t found[KEYS];
	int error = shape_check(worker, &life->shape);

	memset(found, 0, sizeof(found));
	if (!error)
		error = btree_scan(worker, 0, UINT64_MAX, collect, found);
	if (!error)
		life->committed_updates = ledger_settle(life->ledger, found);
	return error;
}

static void judge_failure(struct life *life, int error, const char *reason)
{
	life->met_torn_page = error == -EBADMSG;
	if (!life->met_torn_page && !life->dead)
		DIE("%s", reason);
}

static void use_tree(struct life *life, struct btree *tree, struct rng rng)
{
	life->counting = false;
	int error = check_tree(life, &tree->own);

	if (error) {
		judge_failure(life, error, btree_error(&tree->own));
		return;
	}
	life->recovered = true;
	life->counting = true;
	run_clients(life, tree, rng);
	life->checkpoints = tree->checkpoints;
}

void life_run(struct life *life)
{
	struct disk *disk = life->options.pool.storage_arg;
	struct btree_options options = life->options;
	struct rng for_clients = { rng_next(&life->rng) };
	struct btree tree;
	char reason[256];

	options.pool.error = reason;
	options.pool.error_size = sizeof(reason);
	life->counting = life->counts_recovery;
	disk_set_hook(disk, before_call, life);
	int error = btree_open(&tree, &options);

	if (error) {
		judge_failure(life, error, reason);
	} else {
		use_tree(life, &tree, for_clients);
		REQUIRE(btree_close(&tree) == 0 || life->dead);
	}
	disk_set_hook(disk, NULL, NULL);
	if (life->cuts_power && !life->remains)
		life->remains = disk_crash(disk, &life->rng);
}
