/* notes.c - The counts are relaxed, so that only the pool orders a note before its hook. */
#include "workload/notes.h"

#include "support/require.h"

static struct note *note_of(const struct actor *actor, struct spot spot, const lfb_page *page)
{
	struct note *note = lfb_page_side(actor->worker, page);

	REQUIRE(lfb_page_file(page) == spot.file && lfb_page_number(page) == spot.page_no);
	REQUIRE((note != NULL) == actor->world->plan.hooked);
	return note;
}

static bool is_unset_or(const _Atomic uint64_t *field, uint64_t value)
{
	uint64_t found = load_relaxed(field);

	return !found || found == value + 1;
}

void note_check(const struct actor *actor, struct spot spot, const lfb_page *page, uint64_t version)
{
	const struct note *note = note_of(actor, spot, page);

	if (note &&
	    !(is_unset_or(&note->file_no, spot.model->number) &&
	      is_unset_or(&note->page_no, spot.page_no) && is_unset_or(&note->version, version)))
		DIE("%s: a page has the side data of another, or of an earlier load",
		    spot.model->path);
	if (note && !load_relaxed(&note->version))
		note_write(actor, spot, page, version);
}

void note_write(const struct actor *actor, struct spot spot, const lfb_page *page, uint64_t version)
{
	struct note *note = note_of(actor, spot, page);

	if (!note)
		return;
	store_relaxed(&note->file_no, spot.model->number + 1);
	store_relaxed(&note->page_no, spot.page_no + 1);
	if (!atomic_exchange_explicit(&note->version, version + 1, memory_order_relaxed))
		add_relaxed(&spot.model->notes, 1);
}

void note_page_left(void *arg, const lfb_file *file, uint64_t page_no, void *side)
{
	struct world *world = arg;
	const struct note *note = side;

	world_linger(world); /* The file must stay open all the same. */
	struct model_file *model = &world->models[world_role_of(world, file)];

	if (!is_unset_or(&note->file_no, model->number) || !is_unset_or(&note->page_no, page_no))
		DIE("%s: a page leaves with the side data of another", model->path);
	if (load_relaxed(&note->version))
		add_relaxed(&model->notes, -1);
	add_relaxed(&world->pages_left, 1);
}

void notes_require_none(const struct model_file *model)
{
	if (load_relaxed(&model->notes))
		DIE("%s: side data was not handed back when its page left", model->path);
}
