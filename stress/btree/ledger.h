/*
 * ledger.h - What the tree should hold, and what a crash may make of that.
 *
 * Client N of C has the keys that leave N when divided by C. So all share every leaf, and yet each
 * knows its own values exactly. The value 0 stands for an absent key.
 */
#ifndef STRESS_BTREE_LEDGER_H
#define STRESS_BTREE_LEDGER_H

#include <stdbool.h>
#include <stdint.h>

enum { KEYS = 1 << 13, MAX_CLIENTS = 8, MAX_UPDATES = 1 << 13 };

/* One client's updates since the last recovery. It alone writes this. */
struct account {
	struct update {
		uint64_t key, value;
	} updates[MAX_UPDATES];
	unsigned begun, committed;
};

struct ledger {
	unsigned clients;
	uint64_t recovered[KEYS], latest[KEYS];
	struct account accounts[MAX_CLIENTS];
};

/* Before the tree is told. */
void ledger_begin(struct ledger *ledger, unsigned client, struct update update);

/*
 * Aborts unless @found is the result of each client's updates up to some point, no earlier than its
 * last commit. It is then the new beginning. Returns how many committed updates it has checked.
 */
uint64_t ledger_settle(struct ledger *ledger, const uint64_t found[KEYS]);

#endif
