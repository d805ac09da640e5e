/*
 * bank.c - Eight threads move money until SIGKILL; then stock SQLite audits the books.
 *
 * Usage: bank JOURNAL_MODE [ROUNDS]
 *
 * Tellers note each commit in shared memory once COMMIT has returned. In every
 * other round a second process works on the file too, through a pool of its own.
 */
#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "harness.h"
#include "kit/team.h"
#include "support/rng.h"
#include "support/scratch.h"

enum { TELLERS = 8, BRANCHES = 2, ACCOUNTS = 2000, TRANSFERS_A_COMMIT = 4 };

static struct ledger {
	_Atomic int64_t committed[BRANCHES * TELLERS]; /* Each teller's last serial number. */
	_Atomic int64_t commits, evictions;
} * ledger;

struct teller {
	int number;
	struct rng rng;
};

static int wait_briefly(void *arg, int attempts)
{
	usleep(500);
	return 1;
}

static void transfer(sqlite3 *db, struct teller *teller, int64_t serial)
{
	int payer = 1 + (int)rng_below(&teller->rng, ACCOUNTS);
	int payee = 1 + (int)rng_below(&teller->rng, ACCOUNTS);
	int amount = (int)rng_below(&teller->rng, 1000);

	run(db,
	    "UPDATE t SET n = n - %d WHERE id = %d; UPDATE t SET n = n + %d WHERE id = %d;"
	    "INSERT INTO transfers VALUES(%d, %lld, %d, %d, %d)",
	    amount, payer, amount, payee, teller->number, (long long)serial, payer, payee, amount);
}

static void serve(struct team *team, void *arg)
{
	struct teller *teller = arg;
	sqlite3 *db = open_pooled(DB);

	(void)team;
	sqlite3_busy_handler(db, wait_briefly, NULL);
	run(db, "PRAGMA mmap_size=%d; PRAGMA wal_autocheckpoint=50; PRAGMA synchronous=%s",
	    teller->number % 2 << 30, teller->number % TELLERS ? "OFF" : "NORMAL");
	for (int64_t serial = ledger->committed[teller->number];;) {
		run(db, "BEGIN IMMEDIATE");
		for (int i = 0; i < TRANSFERS_A_COMMIT; i++)
			transfer(db, teller, ++serial);
		run(db, "COMMIT");
		ledger->committed[teller->number] = serial;
		ledger->commits++;
		if (rng_one_in(&teller->rng, 4)) {
			REQUIRE(ask(db, TOTAL) == ACCOUNTS);
			ledger->evictions = counter("evictions");
		}
	}
}

static pid_t open_branch(int branch, uint64_t seed)
{
	static struct teller tellers[TELLERS];
	pid_t child = fork();

	REQUIRE(child >= 0);
	if (child)
		return child;
	prctl(PR_SET_PDEATHSIG, SIGKILL);
	load_extension("128kB"); /* A third of the accounts. */
	for (int i = 0; i < TELLERS; i++)
		tellers[i] = (struct teller){ branch * TELLERS + i, { seed + (uint64_t)i } };
	REQUIRE(team_start("teller", TELLERS, serve, tellers, sizeof(*tellers)));
	for (;;)
		pause();
}

static void await_commits(int64_t count)
{
	for (int64_t goal = ledger->commits + count; ledger->commits < goal; usleep(200))
		REQUIRE(waitpid(-1, NULL, WNOHANG) == 0); /* No branch has failed a check. */
}

static void kill_branch(pid_t branch, struct rng *rng)
{
	int status;

	await_commits(20 + (int64_t)rng_below(rng, 40));
	usleep((useconds_t)rng_below(rng, 2000));
	REQUIRE(kill(branch, SIGKILL) == 0 && waitpid(branch, &status, 0) == branch);
	REQUIRE(WIFSIGNALED(status) && WTERMSIG(status) == SIGKILL);
}

/* A teller may have died between its commit and its note, but never in half a commit. */
static void audit_teller(sqlite3 *db, int teller)
{
	int64_t found = ask(db, "SELECT count(*) FROM transfers WHERE teller = %d", teller);
	int64_t noted = ledger->committed[teller];

	if (found != noted && found != noted + TRANSFERS_A_COMMIT)
		DIE("teller %d committed %lld transfers, and the file has %lld", teller,
		    (long long)noted, (long long)found);
	REQUIRE(ask(db, "SELECT max(serial) FROM transfers WHERE teller = %d", teller) == found);
	ledger->committed[teller] = found;
}

static void audit(void)
{
	sqlite3 *db = open_stock(DB);

	require_intact(db);
	for (int teller = 0; teller < BRANCHES * TELLERS; teller++)
		audit_teller(db, teller);
	REQUIRE(ask(db, "SELECT count(*) FROM (SELECT sum(change) AS gap FROM ("
			"  SELECT id, 1 - n AS change FROM t"
			"  UNION ALL SELECT payer, -amount FROM transfers"
			"  UNION ALL SELECT payee, amount FROM transfers"
			") GROUP BY id) WHERE gap <> 0") == 0);
	close_db(db);
}

static void create_bank(const char *journal_mode)
{
	sqlite3 *db = open_stock(DB);

	run(db, "PRAGMA journal_mode=%s", journal_mode);
	make_table(db, ACCOUNTS);
	run(db, "CREATE TABLE transfers(teller, serial, payer, payee, amount,"
		"                       PRIMARY KEY(teller, serial))");
	close_db(db);
	ledger = mmap(NULL, sizeof(*ledger), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1,
		      0);
	REQUIRE(ledger != MAP_FAILED);
}

int main(int argc, char **argv)
{
	struct rng rng = { test_seed() };
	long rounds = argc > 2 ? strtol(argv[2], NULL, 10) : 8;

	REQUIRE(argc > 1);
	scratch_enter();
	create_bank(argv[1]);
	for (long round = 0; round < rounds; round++) {
		int count = 1 + (int)(round % BRANCHES);
		pid_t branches[BRANCHES];

		for (int i = 0; i < count; i++)
			branches[i] = open_branch(i, rng_next(&rng));
		for (int i = 0; i < count; i++)
			kill_branch(branches[i], &rng);
		audit();
	}
	REQUIRE(ledger->evictions > 0);
	printf("%s: %ld rounds, %lld commits, none lost\n", argv[1], rounds,
	       (long long)ledger->commits);
	scratch_leave();
	return 0;
}
