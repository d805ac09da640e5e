/* mended.c - A sorted array. */
#include "spare/mended.h"

#include <string.h>

#include "sys/memory.h"

static bool make_room(struct lfb_mended *mended)
{
	if (mended->count < mended->room)
		return true;
	struct lfb_mended_page *larger = lfb_alloc((2 * mended->room + 1) * sizeof(*larger));

	if (!larger)
		return false;
	if (mended->count)
		memcpy(larger, mended->pages, mended->count * sizeof(*larger));
	lfb_free(mended->pages);
	mended->pages = larger;
	mended->room = 2 * mended->room + 1;
	return true;
}

int lfb_mended_add(struct lfb_mended **mended, uint64_t page_no, const void *image,
		   size_t page_size)
{
	if (!*mended)
		*mended = lfb_alloc(sizeof(**mended));
	void *kept = *mended && make_room(*mended) ? lfb_alloc(page_size) : NULL;

	if (!kept)
		return -ENOMEM;
	(*mended)->pages[(*mended)->count++] =
		(struct lfb_mended_page){ page_no, .image = memcpy(kept, image, page_size) };
	return 0;
}

static size_t first_from(const struct lfb_mended *mended, uint64_t page_no)
{
	size_t low = 0;

	for (size_t high = mended->count; low < high;) {
		size_t middle = low + (high - low) / 2;

		if (mended->pages[middle].page_no < page_no)
			low = middle + 1;
		else
			high = middle;
	}
	return low;
}

const void *lfb_mended_find(const struct lfb_mended *mended, uint64_t page_no)
{
	size_t at = first_from(mended, page_no);

	return at < mended->count && mended->pages[at].page_no == page_no &&
			       !load_relaxed(&mended->pages[at].outdated)
		       ? mended->pages[at].image
		       : NULL;
}

void lfb_mended_forget(struct lfb_mended *mended, uint64_t first, uint64_t end)
{
	for (size_t at = first_from(mended, first);
	     at < mended->count && mended->pages[at].page_no < end; at++)
		store_relaxed(&mended->pages[at].outdated, true);
}

void lfb_mended_free(struct lfb_mended *mended)
{
	for (struct lfb_mended *older; mended; mended = older) {
		older = mended->older;
		for (size_t i = 0; i < mended->count; i++)
			lfb_free(mended->pages[i].image);
		lfb_free(mended->pages);
		lfb_free(mended);
	}
}
