/*
 * audit.c - Each sector must lie between its last promise and the end of the log.
 */
#include "audit.h"

#include <inttypes.h>
#include <unistd.h>

#include "support/page.h"
#include "support/require.h"

static void audit_page(int fd, size_t place, uint64_t promised, struct ledger *ledger,
		       struct findings *findings)
{
	uint64_t file_no = place / ENGINE_MAX_PAGES, page_no = place % ENGINE_MAX_PAGES;
	uint64_t durable = wal_durable_lsn(&ledger->wal);
	char data[ENGINE_PAGE_SIZE] = { 0 }; /* What the file lacks counts as zeros. */

	REQUIRE(fd < 0 || pread(fd, data, sizeof(data), (off_t)(page_no * sizeof(data))) >= 0);
	for (size_t sector = 0; sector < sizeof(data) / SECTOR_SIZE; sector++) {
		uint64_t version = page_sector_version(data, sector, file_no, page_no);

		if (version == PAGE_DAMAGED)
			findings->garbage++;
		else if (version < promised)
			findings->lost++;
		else if (version > durable)
			findings->ahead++;
	}
}

void audit(const int fds[ENGINE_FILES], struct ledger *ledger, uint64_t safe_below,
	   struct findings *findings)
{
	uint64_t promised[ENGINE_FILES * ENGINE_MAX_PAGES] = { 0 };

	for (size_t place = 0; place < ENGINE_FIRST_PAGES; place++)
		promised[place] = WAL_START;
	for (uint64_t lsn = WAL_START + 1; lsn < safe_below; lsn++)
		promised[ledger->changed[lsn]] = lsn;
	for (size_t place = 0; place < COUNT_OF(promised); place++)
		audit_page(fds[place / ENGINE_MAX_PAGES], place, promised[place], ledger, findings);
}

void require_sound(const struct findings *findings, const struct engine_plan *plan)
{
	if (findings->lost || findings->ahead || findings->garbage)
		DIE("plan %" PRIu64 ", %s, %u threads: %" PRIu64 " sectors lost, %" PRIu64
		    " ahead of the log, %" PRIu64 " garbage",
		    plan->seed, plan->options.policy, plan->threads, findings->lost,
		    findings->ahead, findings->garbage);
}
