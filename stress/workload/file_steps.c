/* file_steps.c - Scanning, resizing, opening, closing and removing files that others are using. */
#include "support/require.h"
#include "workload/notes.h"
#include "workload/steps.h"

#define LONGEST_SCAN 24

static struct spot standing(struct actor *actor, enum file_role role)
{
	struct model_file *model = &actor->world->models[role];

	return (struct spot){ model, actor->world->files[role],
			      rng_below(&actor->rng, model->most_pages) };
}

static lfb_stream_options choose_scan(struct actor *actor, struct spot spot)
{
	uint64_t room = spot.model->most_pages - spot.page_no;
	bool writes = spot.model->number != FILE_CONSTANT && rng_one_in(&actor->rng, 3);
	unsigned ring = writes ? LFB_PIN_BULK_WRITE : LFB_PIN_BULK_READ;
	lfb_stream_options options = { .first_page = spot.page_no,
				       .latch = writes ? LFB_EXCLUSIVE : LFB_SHARED };

	options.page_count = 1 + rng_below(&actor->rng, room < LONGEST_SCAN ? room : LONGEST_SCAN);
	options.flags = rng_one_in(&actor->rng, 2) ? ring : 0;
	options.depth = 1 + (unsigned)rng_below(&actor->rng, 4);
	options.start_at_open = rng_one_in(&actor->rng, 4);
	return options;
}

/* Some scans are given up halfway, with reads in flight. */
bool step_scan(struct actor *actor, struct spot spot)
{
	lfb_stream_options options = choose_scan(actor, spot);
	uint64_t end = options.first_page + options.page_count, page_no;
	lfb_stream *stream;
	lfb_page page;

	succeeded(actor, lfb_stream_open(actor->worker, spot.file, &options, &stream), 0);
	for (; spot.page_no < end && !rng_one_in(&actor->rng, LONGEST_SCAN); spot.page_no++) {
		if (!got_page(actor, spot, lfb_stream_next(stream, &page, &page_no), 0))
			break;
		REQUIRE(page_no == spot.page_no);
		checked_read(actor, spot, &page);
		if (options.latch == LFB_EXCLUSIVE)
			checked_write(actor, spot, &page);
		lfb_unpin(actor->worker, &page);
	}
	REQUIRE(spot.page_no < end || lfb_stream_next(stream, &page, NULL) == -ENODATA);
	lfb_stream_close(stream);
	return spot.page_no == end;
}

bool step_prefetch(struct actor *actor, struct spot spot)
{
	uint64_t pages[4];

	spot = standing(actor, FILE_MAIN);
	for (size_t i = 0; i < COUNT_OF(pages); i++)
		pages[i] = rng_below(&actor->rng, spot.model->most_pages);
	return got_page(actor, spot, lfb_prefetch(actor->worker, spot.file, pages, COUNT_OF(pages)),
			0);
}

bool step_extend(struct actor *actor, struct spot spot)
{
	spot = standing(actor, FILE_ELASTIC);
	uint64_t count = 1 + spot.page_no / 2;

	if (!model_begin_growing(spot.model, count))
		return false;
	succeeded(actor, lfb_file_extend(actor->worker, spot.file, count, &spot.page_no), 0);
	model_end_growing(spot.model, spot.page_no, count);
	return step_update(actor, spot);
}

/* Other threads go on pinning the doomed pages. A refused truncation must lose nothing. */
bool step_truncate(struct actor *actor, struct spot spot)
{
	spot = standing(actor, FILE_ELASTIC);
	if (!model_begin_shrinking(spot.model))
		return false;
	uint64_t before = lfb_file_pages(spot.file), after = 1 + spot.page_no % before;

	REQUIRE(before == atomic_load(&spot.model->promised_pages));
	if (!succeeded(actor, lfb_file_truncate(actor->worker, spot.file, after), -EBUSY))
		after = before;
	REQUIRE(lfb_file_pages(spot.file) == after);
	model_end_shrinking(spot.model, after);
	return after < before;
}

bool step_discard(struct actor *actor, struct spot spot)
{
	spot = standing(actor, FILE_CONSTANT);
	uint64_t count = 1 + rng_below(&actor->rng, spot.model->most_pages);

	return succeeded(actor, lfb_file_discard(actor->worker, spot.file, spot.page_no, count),
			 -EBUSY);
}

static struct spot open_file(struct actor *actor, enum file_role role, unsigned flags)
{
	struct spot spot = { .model = &actor->world->models[role] };

	flags |= actor->world->open_flags;
	succeeded(actor, lfb_file_open(actor->worker, spot.model->path, flags, &spot.file), 0);
	return spot;
}

/* Visits overlap, so any close may be the last. A view outlives it. */
bool step_visit(struct actor *actor, struct spot spot)
{
	bool may_write = !rng_one_in(&actor->rng, 3);
	lfb_view view;

	spot = open_file(actor, FILE_VISITED, may_write ? 0 : LFB_READ_ONLY);
	for (uint64_t left = rng_below(&actor->rng, 6); left > 0; left--)
		actor_step_in(actor, spot.model, spot.file, may_write);
	bool viewing = got_page(actor, spot, lfb_view_begin(actor->worker, spot.file, 0, &view), 0);
	succeeded(actor, lfb_file_close(actor->worker, spot.file), 0);
	if (viewing)
		checked_view(actor, spot, &view);
	return viewing;
}

/* A late write of the last such file would show in this one, which gets its inode. */
bool step_pass_through(struct actor *actor, struct spot spot)
{
	struct model_file *model = &actor->world->models[FILE_PASSING];

	if (!model_begin_shrinking(model))
		return false;
	spot = open_file(actor, FILE_PASSING, LFB_CREATE_NEW);
	succeeded(actor, lfb_file_extend(actor->worker, spot.file, model->most_pages, NULL), 0);
	atomic_store(&model->promised_pages, model->most_pages);
	for (int left = 4; left > 0; left--)
		actor_step_in(actor, model, spot.file, true);

	if (rng_one_in(&actor->rng, 2)) {
		succeeded(actor, lfb_file_abandon(actor->worker, spot.file), 0);
		succeeded(actor, lfb_file_remove(actor->worker, model->path), 0);
	} else {
		succeeded(actor, lfb_file_remove(actor->worker, model->path), 0);
		REQUIRE(!step_read(actor, spot));
		succeeded(actor, lfb_file_close(actor->worker, spot.file), 0);
	}
	notes_require_none(model);
	model_end_shrinking(model, 0);
	return true;
}
