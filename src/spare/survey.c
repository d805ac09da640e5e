/* survey.c - Find the labels, then keep the copies that they leave in force. */
#include "spare/survey.h"

#include <stdlib.h>
#include <string.h>

#include "sys/memory.h"

/* A copy, or with an @end a run of voided pages. */
struct finding {
	struct lfb_listed_copy copy;
	uint64_t end;
};

struct findings {
	struct finding *at;
	size_t count, room;
};

struct reading {
	uint64_t floor, length;
	struct findings copies, voids;
};

static bool add(struct findings *list, struct finding finding)
{
	if (list->count == list->room) {
		size_t room = 2 * list->room + SPARE_SEGMENT_PAGES;
		struct finding *larger = lfb_alloc(room * sizeof(*larger));

		if (!larger)
			return false;
		if (list->count)
			memcpy(larger, list->at, list->count * sizeof(*larger));
		lfb_free(list->at);
		*list = (struct findings){ larger, list->count, room };
	}
	list->at[list->count++] = finding;
	return true;
}

/* For a spare with no sound label at its head. @first is its first page. */
static void classify(const struct lfb_stored *spare, const struct lfb_label *first,
		     struct lfb_spare_survey *out)
{
	size_t page_size = spare->options->page_size;
	bool ours = lfb_label_has_magic(first), other_size = ours && first->page_size != page_size;
	uint64_t head_bytes = SPARE_HEAD_PAGES * (other_size ? first->page_size : page_size);

	out->kind = ours ? SPARE_UNREADABLE : SPARE_ALIEN;
	if (ours && first->version > SPARE_VERSION)
		out->problem = "a later release wrote it";
	else if (spare->size_bytes <= head_bytes && (ours || spare->size_bytes % SECTOR_BYTES == 0))
		out->kind =
			SPARE_BLANK; /* No record fits. A crash may have torn its first write. */
	else if (other_size)
		out->problem = "it was written with another page size";
	else
		out->problem = ours ? "its head is damaged"
				    : "it is not a spare file, or its head is damaged";
}

int lfb_spare_glance(const struct lfb_stored *spare, void *scratch, struct lfb_spare_survey *out)
{
	struct lfb_label *label = scratch;
	bool zeros = true;

	*out = (struct lfb_spare_survey){ .kind = SPARE_SOUND };
	for (uint64_t place = SPARE_HEAD_PAGES; place-- > 0;) {
		int error = lfb_stored_read(spare, place, label);

		if (error)
			return error;
		zeros = zeros && lfb_all_zeros(label, spare->options->page_size);
		if (lfb_label_sound(label, spare->options->page_size)) {
			out->mark = label->mark;
			return 0;
		}
	}
	if (zeros) /* A crash has come while it was made, or emptied. */
		out->kind = SPARE_BLANK;
	else
		classify(spare, label, out);
	return 0;
}

static bool take_record(struct reading *reading, const struct lfb_label *label)
{
	bool fits = label->void_end <= label->void_first ||
		    add(&reading->voids,
			(struct finding){ { label->void_first, .sequence = label->sequence },
					  label->void_end });

	for (uint64_t i = 0; i < label->count && fits; i++)
		fits = add(&reading->copies,
			   (struct finding){ .copy = { label->entries[i].page_no,
						       label->entries[i].checksum,
						       label->sequence + 1 + i } });
	return fits;
}

/* Old and new records may overlap, so every page is looked at. A record may be taken twice. */
static int read_labels(const struct lfb_stored *spare, struct lfb_label *label, uint64_t salt,
		       struct reading *reading)
{
	for (uint64_t place = 0; place < lfb_stored_pages(spare); place++) {
		int error = lfb_stored_read(spare, place, label);

		if (error)
			return error;
		if (!lfb_label_sound(label, spare->options->page_size) || label->mark.salt != salt)
			continue;
		reading->floor = label->floor > reading->floor ? label->floor : reading->floor;
		reading->length = label->length > reading->length ? label->length : reading->length;
		if (label->sequence >= reading->floor && !take_record(reading, label))
			return -ENOMEM;
	}
	return 0;
}

static bool in_force(const struct reading *reading, const struct lfb_listed_copy *copy)
{
	for (size_t i = 0; i < reading->voids.count; i++) {
		const struct finding *run = &reading->voids.at[i];

		if (run->copy.sequence > copy->sequence && copy->page_no >= run->copy.page_no &&
		    copy->page_no < run->end)
			return false;
	}
	return copy->sequence >= reading->floor;
}

static int by_page_then_newest(const void *first, const void *second)
{
	const struct lfb_listed_copy *a = first, *b = second;

	if (a->page_no != b->page_no)
		return a->page_no < b->page_no ? -1 : 1;
	return (a->sequence < b->sequence) - (a->sequence > b->sequence);
}

static int list_copies(const struct reading *reading, struct lfb_spare_survey *out)
{
	if (!reading->copies.count)
		return 0;
	out->copies = lfb_alloc(reading->copies.count * sizeof(*out->copies));
	if (!out->copies)
		return -ENOMEM;
	for (size_t i = 0; i < reading->copies.count; i++)
		if (in_force(reading, &reading->copies.at[i].copy))
			out->copies[out->count++] = reading->copies.at[i].copy;
	qsort(out->copies, out->count, sizeof(*out->copies), by_page_then_newest);
	return 0;
}

int lfb_spare_survey(const struct lfb_stored *spare, void *scratch, struct lfb_spare_survey *out)
{
	struct reading reading = { 0 };
	int error = lfb_spare_glance(spare, scratch, out);

	if (error || out->kind != SPARE_SOUND)
		return error;
	error = read_labels(spare, scratch, out->mark.salt, &reading);
	error = error ? error : list_copies(&reading, out);
	out->cut = spare->size_bytes / spare->options->page_size < reading.length;
	lfb_free(reading.copies.at);
	lfb_free(reading.voids.at);
	return error;
}
