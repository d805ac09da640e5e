/* fairness.c - Four readers and four writers, each holding one page for 100 µs, all get turns. */
#include <inttypes.h>
#include <stdio.h>

#include "kit/team.h"
#include "lfbuf.h"
#include "sim/sim.h"
#include "support/require.h"
#include "support/scratch.h"

enum { THREADS = 8, HOLD_NS = 100000, RUN_NS = 200000000, GREATEST_RATIO = 4 };

struct contender {
	lfb_pool *pool;
	lfb_file *file;
	lfb_latch latch;
	bool sleeps;
	uint64_t turns;
};

static void contend(struct team *team, void *member)
{
	struct contender *self = member;
	lfb_worker *worker;
	lfb_page page;

	REQUIRE(lfb_worker_open(self->pool, &worker) == 0);
	team_meet(team);
	for (uint64_t end_ns = team_clock_ns() + RUN_NS; team_clock_ns() < end_ns; self->turns++) {
		REQUIRE(lfb_pin(worker, self->file, 0, self->latch, &page) == 0);
		if (self->sleeps)
			team_sleep(HOLD_NS);
		else
			sim_work(HOLD_NS);
		REQUIRE(lfb_unpin(worker, &page) == 0);
	}
	REQUIRE(lfb_worker_close(worker) == 0);
}

static void share_a_page(unsigned cores, bool sleeps)
{
	const struct sim_machine machine = SIM_USUAL_MACHINE;
	struct contender contenders[THREADS];
	uint64_t fewest = UINT64_MAX, most = 0;
	lfb_pool *pool;
	lfb_worker *worker;
	lfb_file *file;

	sim_begin(&machine, cores, 1);
	REQUIRE(lfb_pool_open(&(lfb_pool_options){ .size_bytes = 1 << 20 }, &pool) == 0);
	REQUIRE(lfb_worker_open(pool, &worker) == 0);
	REQUIRE(lfb_file_open(worker, "page", LFB_CREATE, &file) == 0);
	REQUIRE(lfb_file_extend(worker, file, 1, NULL) == 0);
	for (unsigned i = 0; i < THREADS; i++)
		contenders[i] = (struct contender){ pool, file, i % 2 ? LFB_EXCLUSIVE : LFB_SHARED,
						    sleeps, 0 };

	struct team *team =
		team_start("contender", THREADS, contend, contenders, sizeof(*contenders));

	REQUIRE(team);
	team_meet(team);
	team_join(team);
	REQUIRE(lfb_pool_close(pool) == 0);
	sim_end();

	for (unsigned i = 0; i < THREADS; i++) {
		fewest = contenders[i].turns < fewest ? contenders[i].turns : fewest;
		most = contenders[i].turns > most ? contenders[i].turns : most;
	}
	printf("%u simulated cores, holders that %s: %" PRIu64 " to %" PRIu64 " turns\n", cores,
	       sleeps ? "sleep" : "work", fewest, most);
	REQUIRE(fewest > 0 && most <= GREATEST_RATIO * fewest);
}

int main(void)
{
	scratch_enter();
	for (unsigned cores = 2; cores <= THREADS; cores *= 4) {
		share_a_page(cores, false);
		share_a_page(cores, true);
	}
	scratch_leave();
	return 0;
}
