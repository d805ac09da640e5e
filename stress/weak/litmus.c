/* litmus.c - They are compiled as the library is, so they check the hooks too. */
#include "weak/litmus.h"

#include <stdio.h>
#include <string.h>

#include "kit/memory.h"
#include "sys/memory.h"
#include "sys/thread.h"
#include "weak/threads.h"

#define SCHEDULES 3000

enum { X, Y, WORDS };
enum { RLX = __ATOMIC_RELAXED, ACQ = __ATOMIC_ACQUIRE, REL = __ATOMIC_RELEASE };
enum { BOTH = __ATOMIC_ACQ_REL, SC = __ATOMIC_SEQ_CST, PLAIN = -1 };

/* A thread stops at a step that reads any other value than the one given. */
struct step {
	enum { END, LOAD, STORE, ADD, FAILED_CAS, FENCE, AWAIT, WAIT, WAKE } kind;
	int word;
	uint32_t value;
	int order;
};

/* clang-format off */
#define R(word, value, order) { LOAD, word, value, order }
#define W(word, value, order) { STORE, word, value, order }
#define U(word, old, order) { ADD, word, old, order }
#define F(order) { FENCE, 0, 0, order }

/* ALLOWED means that in some schedule every thread reads the values given. */
static const struct litmus {
	const char *name;
	enum verdict { FORBIDDEN, ALLOWED, RACES, HANGS } verdict;
	struct step threads[4][5];
} tests[] = {
	{ "SB, relaxed", ALLOWED,
	  { { W(X, 1, RLX), R(Y, 0, RLX) }, { W(Y, 1, RLX), R(X, 0, RLX) } } },
	{ "SB, release and acquire", ALLOWED,
	  { { W(X, 1, REL), R(Y, 0, ACQ) }, { W(Y, 1, REL), R(X, 0, ACQ) } } },
	{ "SB, seq_cst", FORBIDDEN,
	  { { W(X, 1, SC), R(Y, 0, SC) }, { W(Y, 1, SC), R(X, 0, SC) } } },
	{ "SB, seq_cst but for a load", ALLOWED,
	  { { W(X, 1, SC), R(Y, 0, ACQ) }, { W(Y, 1, SC), R(X, 0, SC) } } },
	{ "SB, seq_cst but for a store", ALLOWED,
	  { { W(X, 1, REL), R(Y, 0, SC) }, { W(Y, 1, SC), R(X, 0, SC) } } },
	{ "SB, seq_cst updates as fences", ALLOWED,
	  { { U(X, 0, SC), R(Y, 0, RLX) }, { U(Y, 0, SC), R(X, 0, RLX) } } },
	{ "SB, fences", FORBIDDEN,
	  { { W(X, 1, RLX), F(SC), R(Y, 0, RLX) }, { W(Y, 1, RLX), F(SC), R(X, 0, RLX) } } },
	{ "SB, one fence", ALLOWED,
	  { { W(X, 1, RLX), F(SC), R(Y, 0, RLX) }, { W(Y, 1, RLX), R(X, 0, RLX) } } },
	{ "SB, an acq_rel fence", ALLOWED,
	  { { W(X, 1, RLX), F(SC), R(Y, 0, RLX) }, { W(Y, 1, RLX), F(BOTH), R(X, 0, RLX) } } },
	{ "SB, a fence against seq_cst", FORBIDDEN,
	  { { W(X, 1, RLX), F(SC), R(Y, 0, RLX) }, { U(Y, 0, SC), R(X, 0, SC) } } },

	{ "MP, relaxed", ALLOWED,
	  { { W(X, 1, RLX), W(Y, 1, RLX) }, { R(Y, 1, RLX), R(X, 0, RLX) } } },
	{ "MP, release and acquire", FORBIDDEN,
	  { { W(X, 1, RLX), W(Y, 1, REL) }, { R(Y, 1, ACQ), R(X, 0, RLX) } } },
	{ "MP, only release", ALLOWED,
	  { { W(X, 1, RLX), W(Y, 1, REL) }, { R(Y, 1, RLX), R(X, 0, RLX) } } },
	{ "MP, only acquire", ALLOWED,
	  { { W(X, 1, RLX), W(Y, 1, RLX) }, { R(Y, 1, ACQ), R(X, 0, RLX) } } },
	{ "MP, fences", FORBIDDEN,
	  { { W(X, 1, RLX), F(REL), W(Y, 1, RLX) }, { R(Y, 1, RLX), F(ACQ), R(X, 0, RLX) } } },
	{ "MP, fences swapped", ALLOWED,
	  { { W(X, 1, RLX), F(ACQ), W(Y, 1, RLX) }, { R(Y, 1, RLX), F(REL), R(X, 0, RLX) } } },
	{ "MP, a release sequence", FORBIDDEN,
	  { { W(X, 1, RLX), W(Y, 1, REL) }, { U(Y, 1, RLX) }, { R(Y, 2, ACQ), R(X, 0, RLX) } } },
	{ "MP, a sequence cut by a store", ALLOWED,
	  { { W(X, 1, RLX), W(Y, 1, REL) }, { R(Y, 1, RLX), W(Y, 2, RLX) },
	    { R(Y, 2, ACQ), R(X, 0, RLX) } } },
	{ "MP, to a CAS that fails", ALLOWED,
	  { { W(X, 1, RLX), W(Y, 1, RLX) }, { R(Y, 1, RLX), { FAILED_CAS, X, 0, RLX } } } },
	{ "MP, to an update", FORBIDDEN,
	  { { U(X, 0, RLX), W(Y, 1, RLX) }, { R(Y, 1, RLX), U(X, 0, RLX) } } },

	{ "plain, published", FORBIDDEN,
	  { { W(X, 1, PLAIN), W(Y, 1, REL) }, { R(Y, 1, ACQ), R(X, 0, PLAIN) } } },
	{ "plain, write then read", RACES,
	  { { W(X, 1, PLAIN), W(Y, 1, REL) }, { R(Y, 1, RLX), R(X, 0, PLAIN) } } },
	{ "plain, read then write", RACES,
	  { { R(X, 0, PLAIN), W(Y, 1, RLX) }, { R(Y, 1, ACQ), W(X, 1, PLAIN) } } },
	{ "plain, read against an atomic", RACES, { { W(X, 1, REL) }, { R(X, 0, PLAIN) } } },
	{ "plain, two writes", RACES, { { W(X, 1, PLAIN) }, { W(X, 2, PLAIN) } } },
	{ "plain, seen late by a view", ALLOWED,
	  { { W(X, 1, PLAIN), W(Y, 1, PLAIN) }, { R(Y, 1, RLX), R(X, 0, RLX) } } },

	{ "CoRR", FORBIDDEN, { { W(X, 1, RLX) }, { R(X, 1, RLX), R(X, 0, RLX) } } },
	{ "WRC, release and acquire", FORBIDDEN,
	  { { W(X, 1, RLX) }, { R(X, 1, RLX), W(Y, 1, REL) }, { R(Y, 1, ACQ), R(X, 0, RLX) } } },
	{ "WRC, relaxed", ALLOWED,
	  { { W(X, 1, RLX) }, { R(X, 1, RLX), W(Y, 1, RLX) }, { R(Y, 1, ACQ), R(X, 0, RLX) } } },
	{ "IRIW, release and acquire", ALLOWED,
	  { { W(X, 1, REL) }, { W(Y, 1, REL) },
	    { R(X, 1, ACQ), R(Y, 0, ACQ) }, { R(Y, 1, ACQ), R(X, 0, ACQ) } } },
	{ "IRIW, seq_cst", FORBIDDEN,
	  { { W(X, 1, SC) }, { W(Y, 1, SC) },
	    { R(X, 1, SC), R(Y, 0, SC) }, { R(Y, 1, SC), R(X, 0, SC) } } },
	{ "IRIW, fences", FORBIDDEN,
	  { { W(X, 1, RLX) }, { W(Y, 1, RLX) },
	    { R(X, 1, RLX), F(SC), R(Y, 0, RLX) }, { R(Y, 1, RLX), F(SC), R(X, 0, RLX) } } },

	/* C11 allows these two. They mark the model's limits. */
	{ "LB, relaxed (a limit)", FORBIDDEN,
	  { { R(X, 1, RLX), W(Y, 1, RLX) }, { R(Y, 1, RLX), W(X, 1, RLX) } } },
	{ "2+2W, relaxed (a limit)", FORBIDDEN,
	  { { W(X, 1, RLX), W(Y, 2, RLX), R(Y, 1, RLX) },
	    { W(Y, 1, RLX), W(X, 2, RLX), R(X, 1, RLX) } } },

	{ "LB into a futex, relaxed", HANGS,
	  { { R(X, 0, RLX), W(Y, 1, RLX), { WAIT, X } },
	    { { AWAIT, Y, 1, RLX }, U(X, 0, RLX), { WAKE, X } } } },
	{ "LB into a futex, ordered one way", ALLOWED,
	  { { R(X, 0, RLX), W(Y, 1, REL), { WAIT, X } },
	    { { AWAIT, Y, 1, ACQ }, U(X, 0, RLX), { WAKE, X } } } },
	{ "LB into a futex, the other way", ALLOWED,
	  { { R(X, 0, ACQ), W(Y, 1, RLX), { WAIT, X } },
	    { { AWAIT, Y, 1, RLX }, U(X, 0, REL), { WAKE, X } } } },
};
/* clang-format on */

static uint32_t *words;
static unsigned threads_that_differed;

static uint32_t perform(const struct step *step, uint32_t *word)
{
	uint32_t expected = step->value + 1;

	switch (step->kind) {
	case LOAD:
		return step->order == PLAIN ? *word : __atomic_load_n(word, step->order);
	case ADD:
		return __atomic_fetch_add(word, 1, step->order);
	case FAILED_CAS:
		__atomic_compare_exchange_n(word, &expected, 0, false, RLX, RLX);
		return expected;
	case STORE:
		if (step->order == PLAIN)
			*word = step->value;
		else
			__atomic_store_n(word, step->value, step->order);
		break;
	case FENCE:
		__atomic_thread_fence(step->order);
		break;
	case AWAIT:
		while (__atomic_load_n(word, step->order) != step->value)
			thread_yield();
		break;
	case WAIT:
		lfb_futex_wait(word, step->value, 0);
		break;
	default:
		lfb_futex_wake(word, 1);
	}
	return step->value;
}

static void run_thread(void *arg)
{
	const struct step *step = arg;

	while (step->kind != END && perform(step, &words[step->word]) == step->value)
		step++;
	threads_that_differed += step->kind != END;
}

static void run_test(void *arg)
{
	const struct litmus *test = arg;
	struct thread *threads[COUNT_OF(test->threads)];
	size_t count = 0;

	words = lfb_alloc(WORDS * sizeof(*words));
	threads_that_differed = 0;
	for (; count < COUNT_OF(threads) && test->threads[count]->kind != END; count++)
		threads[count] = thread_start(run_thread, (void *)test->threads[count]);
	while (count)
		thread_join(threads[--count]);
}

static enum verdict judge(const struct litmus *test, uint64_t seed)
{
	struct rng seeds = { seed };
	bool seen = false;

	for (unsigned i = 0; i < SCHEDULES; i++) {
		const char *failure = threads_run(rng_next(&seeds), run_test, (void *)test);

		if (failure)
			return strstr(failure, "data race") ? RACES : HANGS;
		seen |= !threads_that_differed;
	}
	return seen ? ALLOWED : FORBIDDEN;
}

bool litmus_check(uint64_t seed)
{
	static const char *const names[] = { "forbidden", "allowed", "races", "hangs" };
	bool right = true;

	for (const struct litmus *test = tests; test < tests + COUNT_OF(tests); test++) {
		enum verdict verdict = judge(test, seed);

		printf("%-36s %s%s\n", test->name, names[verdict],
		       verdict == test->verdict ? "" : ", which is WRONG");
		right &= verdict == test->verdict;
	}
	return right;
}
