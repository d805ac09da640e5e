/*
 * pgbench.c - The pages that pgbench's built-in transactions visit.
 *
 * The file is laid out as its tables are, in the proportions that PostgreSQL 15
 * gives them with 8 KiB pages. Repeated pins of a page in one statement, and
 * the free space and visibility maps, are left out.
 */
#include <sys/param.h>

#include "kit/random.h"
#include "workloads/workload.h"

enum {
	ACCOUNT_PAGES_PER_LEAF = 6,
	LEAVES_PER_INNER_PAGE = 285,
	/* 100,000 accounts and 10 tellers go with each branch. */
	ACCOUNT_PAGES_PER_BRANCH = 1640,
	TELLERS_PER_BRANCH = 10,
	SMALL_ROWS_PER_PAGE = 185,
	HISTORY_ROWS_PER_PAGE = 157,
	PAGES_PER_HISTORY_PAGE = 100,

	LOOKUP_REQUESTS = 4,
	TPCB_REQUESTS = 2 * LOOKUP_REQUESTS + 3,
};

struct extent {
	uint64_t first, pages;
};

struct database {
	struct extent root, inner, leaves, branches, tellers, history, accounts;
};

static struct extent after(struct extent previous, uint64_t pages)
{
	return (struct extent){ previous.first + previous.pages, pages };
}

static struct database lay_out(uint64_t pages)
{
	uint64_t leaves = pages / (ACCOUNT_PAGES_PER_LEAF + 1);
	uint64_t branches = howmany(pages - leaves, ACCOUNT_PAGES_PER_BRANCH);
	struct database db = { .root = { 0, 1 } };

	db.inner = after(db.root, howmany(leaves, LEAVES_PER_INNER_PAGE));
	db.leaves = after(db.inner, leaves);
	db.branches = after(db.leaves, howmany(branches, SMALL_ROWS_PER_PAGE));
	db.tellers =
		after(db.branches, howmany(branches * TELLERS_PER_BRANCH, SMALL_ROWS_PER_PAGE));
	db.history = after(db.tellers, howmany(pages, PAGES_PER_HISTORY_PAGE));
	db.accounts = after(db.history, pages - db.history.first - db.history.pages);
	return db;
}

/* The page that holds the row @position of the way through, from 0 to 1. */
static uint32_t page_at(struct extent extent, double position)
{
	return (uint32_t)(extent.first + (uint64_t)(position * (double)extent.pages));
}

/* Descends the index to an account's row. */
static uint32_t *look_up(uint32_t *key, const struct database *db, double account, uint32_t update)
{
	*key++ = page_at(db->root, account);
	*key++ = page_at(db->inner, account);
	*key++ = page_at(db->leaves, account);
	*key++ = page_at(db->accounts, account) | update;
	return key;
}

struct keys select_only_keys(const struct config *config)
{
	struct keys keys = keys_for_transactions(config, LOOKUP_REQUESTS);
	struct database db = lay_out(config->data_pages);
	struct rng random = { config->seed };

	for (uint32_t *key = keys.at; key < keys.at + keys.count;)
		key = look_up(key, &db, rng_real(&random), 0);
	return keys;
}

struct keys tpcb_keys(const struct config *config)
{
	struct keys keys = keys_for_transactions(config, TPCB_REQUESTS);
	struct database db = lay_out(config->data_pages);
	struct rng random = { config->seed };
	uint64_t history_rows = 0;

	for (uint32_t *key = keys.at; key < keys.at + keys.count; history_rows++) {
		uint64_t history_page = history_rows / HISTORY_ROWS_PER_PAGE % db.history.pages;
		double account = rng_real(&random);

		key = look_up(key, &db, account, KEY_UPDATE);
		key = look_up(key, &db, account, 0);
		*key++ = page_at(db.tellers, rng_real(&random)) | KEY_UPDATE;
		*key++ = page_at(db.branches, rng_real(&random)) | KEY_UPDATE;
		*key++ = (uint32_t)(db.history.first + history_page) | KEY_UPDATE;
	}
	return keys;
}
