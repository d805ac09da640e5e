/* probes.c - Rounds are short, so that most see no interrupt. */
#include "machine/probes.h"

#include <ck_pr.h>
#include <err.h>
#include <sched.h>
#include <stdatomic.h>
#include <stdlib.h>

#include "kit/memory.h"
#include "kit/random.h"
#include "kit/rounds.h"
#include "kit/team.h"
#include "machine/cpus.h"
#include "sys/memory.h"
#include "sys/thread.h"
#include "workloads/data.h"

enum { ROUNDS = 31, STEPS = 20000, SLOW_STEPS = 200, LINE = 64, FILE_BYTES = 64 << 20 };
/* Long enough for the other thread to have fallen asleep. */
#define DOZE_NS 30000
/* On a busy machine two players seldom run at once, and a round would take minutes. */
#define ROUND_LIMIT_NS 50000000

static double median(const double *rounds)
{
	return rounds[median_index(rounds, ROUNDS)];
}

/* A macro, since a call would cost more than some of the steps. */
#define RETURN_TIME_OF(steps, step)                                                                \
	double rounds[ROUNDS];                                                                     \
	for (int round = 0; round < ROUNDS; round++) {                                             \
		uint64_t start = team_clock_ns();                                                  \
		for (int i = 0; i < (steps); i++) {                                                \
			step;                                                                      \
		}                                                                                  \
		rounds[round] = (double)(team_clock_ns() - start) / (steps);                       \
	}                                                                                          \
	return median(rounds)

/* ---- One thread ---- */

/* Eight steps of a cycle each, since each waits for the one before. */
static double time_eight_cycles(void)
{
	uint64_t sum = 1;

	RETURN_TIME_OF(
		STEPS, _Pragma("GCC unroll 8") for (int j = 0; j < 8; j++) {
			sum ^= (uint64_t)i;
			__asm__ volatile("" : "+r"(sum));
		});
}

double probe_cycle(void)
{
	return time_eight_cycles() / 8;
}

double probe_atomic(void)
{
	static _Atomic uint64_t word;

	RETURN_TIME_OF(STEPS, word++);
}

double probe_pause(void)
{
	RETURN_TIME_OF(STEPS, ck_pr_stall());
}

double probe_system_call(void)
{
	uint32_t word = 0;

	RETURN_TIME_OF(SLOW_STEPS, lfb_futex_wake(&word, 1));
}

static double time_reads(const struct data_file *data, void *page)
{
	struct rng random = { 1 };
	uint64_t pages = data_pages(data);

	RETURN_TIME_OF(SLOW_STEPS, data_read_page(data, data->fd, rng_below(&random, pages), page));
}

double probe_read(size_t bytes)
{
	struct data_file data = { 0 };
	void *page = must(malloc(bytes));
	double ns = data_create(&data, bytes, FILE_BYTES / bytes, FILE_BYTES / bytes)
			    ? time_reads(&data, page)
			    : 0;

	data_close(&data);
	free(page);
	return ns;
}

struct link {
	_Alignas(LINE) const struct link *volatile next;
};

static double time_chase(const struct link *link)
{
	RETURN_TIME_OF(STEPS, link = link->next);
}

double probe_load(size_t bytes, int home, int cpu)
{
	size_t count = bytes / LINE;
	struct link *links = must(lfb_map_huge(bytes));
	struct rng random = { 1 };

	/* Sattolo's shuffle makes one cycle of them all. */
	cpus_move_to(home);
	links[0].next = links;
	for (size_t i = 1; i < count; i++) {
		struct link *before = &links[rng_below(&random, i)];

		links[i].next = before->next;
		before->next = &links[i];
	}
	cpus_move_to(cpu);
	double ns = time_chase(links);

	lfb_unmap(links, bytes);
	return ns;
}

/* ---- Two threads ---- */

struct game {
	_Alignas(2 * LINE) _Atomic uint32_t word;
	_Alignas(2 * LINE) struct pair pair;
	/* Returns a figure of its own. The two players' are summed. */
	uint64_t (*play)(struct game *game, uint32_t player);
	uint64_t deadline_ns;
	_Atomic uint32_t players;
	_Atomic uint64_t sum;
};

static bool in_time(const struct game *game)
{
	return team_clock_ns() < game->deadline_ns;
}

static void take_part(struct team *team, void *arg)
{
	struct game *game = arg;
	uint32_t player = game->players++;

	cpus_move_to(game->pair.cpus[player]);
	for (int round = 0; round < ROUNDS; round++) {
		team_meet(team);
		game->sum += game->play(game, player);
		team_meet(team);
	}
}

struct outcome {
	double ns, sum;
};

static struct outcome run_game(struct pair pair, uint64_t (*play)(struct game *, uint32_t))
{
	struct game game = { .pair = pair, .play = play };
	struct team *team = team_start("probe", 2, take_part, &game, 0);
	double times[ROUNDS], sums[ROUNDS];

	if (!team)
		err(EXIT_FAILURE, "cannot start two threads");
	for (int round = 0; round < ROUNDS; round++) {
		game.word = 0;
		game.sum = 0;
		uint64_t start = team_clock_ns();

		game.deadline_ns = start + ROUND_LIMIT_NS;
		team_meet(team);
		team_meet(team);
		times[round] = (double)(team_clock_ns() - start);
		sums[round] = (double)game.sum;
	}
	team_join(team);
	return (struct outcome){ median(times), median(sums) };
}

/* As Nicolas Viennot's core-to-core-latency, from which the built-in profiles have theirs. */
static uint64_t pass_by_cas(struct game *game, uint32_t player)
{
	for (int i = 0; i < STEPS; i++)
		for (int tries = 1;
		     !atomic_compare_exchange_weak(&game->word, &(uint32_t){ player }, !player);
		     tries++)
			if (tries % STEPS == 0 && !in_time(game))
				return 0;
	return 0;
}

double probe_transfer(struct pair pair)
{
	return run_game(pair, pass_by_cas).ns / (2 * STEPS);
}

enum { ADDITIONS = 20 * STEPS };

static uint64_t count_turns(struct game *game, uint32_t player)
{
	uint64_t turns = 0;

	(void)player;
	for (uint32_t expected = UINT32_MAX, seen; (seen = game->word++) < ADDITIONS;
	     expected = seen + 1)
		turns += seen != expected;
	return turns;
}

struct turn probe_turn(struct pair pair)
{
	struct outcome outcome = run_game(pair, count_turns);

	return (struct turn){ outcome.ns / outcome.sum, ADDITIONS / outcome.sum };
}

static uint64_t pass_by_waking(struct game *game, uint32_t player)
{
	uint64_t calls_ns = 0;

	for (int i = 0; i < SLOW_STEPS / 2 && in_time(game); i++) {
		while (game->word != player && in_time(game))
			lfb_futex_wait(&game->word, !player, ROUND_LIMIT_NS);
		uint64_t due = team_clock_ns() + DOZE_NS;

		while (team_clock_ns() < due)
			;
		game->word = !player;
		lfb_futex_wake(&game->word, 1);
		calls_ns += team_clock_ns() - due;
	}
	return calls_ns;
}

struct wake probe_wake(struct pair pair)
{
	struct outcome outcome = run_game(pair, pass_by_waking);

	return (struct wake){ outcome.sum / SLOW_STEPS, outcome.ns / SLOW_STEPS - DOZE_NS };
}

static uint64_t pass_by_yielding(struct game *game, uint32_t player)
{
	for (int i = 0; i < SLOW_STEPS / 2 && in_time(game); i++) {
		while (game->word != player && in_time(game))
			sched_yield();
		game->word = !player;
	}
	return 0;
}

double probe_switch(int cpu)
{
	return run_game((struct pair){ { cpu, cpu } }, pass_by_yielding).ns / SLOW_STEPS;
}
