/* checked.c - Pins, reads, writes and views that compare what they meet with the model. */
#include <string.h>

#include "support/page.h"
#include "support/require.h"
#include "workload/notes.h"
#include "workload/steps.h"

bool succeeded(const struct actor *actor, int result, int excused)
{
	if (result && result != excused)
		DIE("unexpected error %d: %s", result, lfb_last_error(actor->worker));
	return result == 0;
}

bool got_page(const struct actor *actor, struct spot spot, int result, int excused)
{
	if (result == -ERANGE && spot.page_no >= spot.model->lasting_pages)
		return false;
	if (result == -ENOBUFS && actor->world->plan.may_run_out)
		return false;
	return succeeded(actor, result, excused);
}

bool checked_pin(struct actor *actor, struct spot spot, lfb_latch latch, unsigned flags,
		 lfb_page *page)
{
	int excused = flags & LFB_PIN_TRY ? -EAGAIN : flags & LFB_PIN_RESIDENT ? -ENOENT : 0;
	int result =
		flags ? lfb_pin_with(actor->worker, spot.file, spot.page_no, latch, flags, page)
		      : lfb_pin(actor->worker, spot.file, spot.page_no, latch, page);

	if (!got_page(actor, spot, result, excused))
		return false;
	REQUIRE(spot.page_no < lfb_file_pages(spot.file));
	return true;
}

static uint64_t version_of(const struct actor *actor, struct spot spot, const void *data)
{
	return page_version(data, actor->world->page_size, spot.model->number, spot.page_no);
}

void checked_read(const struct actor *actor, struct spot spot, const lfb_page *page)
{
	uint64_t version = version_of(actor, spot, page->data);

	model_expect(spot.model, spot.page_no, version, "under a latch");
	note_check(actor, spot, page, version);
	if (!actor->world->plan.linger)
		return;
	world_linger(actor->world);
	REQUIRE(version_of(actor, spot, page->data) == version);
	model_expect(spot.model, spot.page_no, version, "still under a latch");
}

void checked_write(struct actor *actor, struct spot spot, lfb_page *page)
{
	struct world *world = actor->world;
	uint64_t lsn = world->plan.hooked ? wal_append(&world->wal) : 0;
	uint64_t version = lsn ? lsn : model_version(spot.model, spot.page_no) + 1;

	memset(page->data, 0xee, sizeof(version));
	world_linger(world);
	page_fill(page->data, world->page_size, spot.model->number, spot.page_no, version);
	lfb_mark_dirty(actor->worker, page, lsn);
	model_record(spot.model, spot.page_no, version);
	note_write(actor, spot, page, version);
}

bool checked_view(const struct actor *actor, struct spot spot, const lfb_view *view)
{
	char sector[SECTOR_SIZE];

	world_linger(actor->world);
	bool consistent = lfb_view_copy(view, 0, sector, sizeof(sector));
	uint64_t found = page_sector_version(sector, 0, spot.model->number, spot.page_no);
	if (consistent && found == PAGE_DAMAGED)
		model_expect(spot.model, spot.page_no, found, "in a valid copy");

	/* Valid means current too: if the model has moved on, validation must fail. */
	world_linger(actor->world);
	uint64_t expected = model_version(spot.model, spot.page_no);
	if (!lfb_view_valid(view))
		return false;
	if (found != expected)
		DIE("%s: a view of a page that has changed is still valid", spot.model->path);
	return true;
}
