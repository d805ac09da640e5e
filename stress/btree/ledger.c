/* ledger.c - Replays each client's updates until they give what recovery found. */
#include "ledger.h"

#include <string.h>

#include "support/require.h"

void ledger_begin(struct ledger *ledger, unsigned client, struct update update)
{
	struct account *account = &ledger->accounts[client];

	REQUIRE(account->begun < MAX_UPDATES);
	account->updates[account->begun++] = update;
	ledger->latest[update.key] = update.value;
}

static void settle_account(struct ledger *ledger, unsigned client, const uint64_t *found)
{
	struct account *account = &ledger->accounts[client];
	uint64_t *values = ledger->recovered;
	unsigned wrong = 0;

	for (uint64_t key = client; key < KEYS; key += ledger->clients)
		wrong += values[key] != found[key];
	for (unsigned done = 0; wrong || done < account->committed; done++) {
		if (done == account->begun)
			DIE("recovery lost or invented an update of client %u, which began %u and "
			    "committed %u",
			    client, account->begun, account->committed);
		struct update update = account->updates[done];

		wrong -= values[update.key] != found[update.key];
		values[update.key] = update.value;
		wrong += values[update.key] != found[update.key];
	}
	account->begun = account->committed = 0;
}

uint64_t ledger_settle(struct ledger *ledger, const uint64_t found[KEYS])
{
	uint64_t committed = 0;

	for (unsigned client = 0; client < ledger->clients; client++) {
		committed += ledger->accounts[client].committed;
		settle_account(ledger, client, found);
	}
	memcpy(ledger->latest, found, sizeof(ledger->latest));
	return committed;
}
