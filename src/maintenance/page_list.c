/* page_list.c - A growing list of pages. */
#include "maintenance/page_list.h"

#include <stdlib.h>
#include <string.h>

#include "sys/memory.h"

bool lfb_page_list_add(struct lfb_page_list *list, struct lfb_tag tag, uint32_t frame_no)
{
	if (!list->pages) {
		list->pages = list->first;
		list->capacity = sizeof(list->first) / sizeof(*list->first);
	} else if (list->count == list->capacity) {
		size_t capacity = 2 * list->capacity;
		struct lfb_listed_page *pages = lfb_alloc(capacity * sizeof(*pages));

		if (!pages)
			return false;
		memcpy(pages, list->pages, list->count * sizeof(*pages));
		lfb_page_list_free(list);
		list->pages = pages;
		list->capacity = capacity;
	}
	list->pages[list->count++] = (struct lfb_listed_page){ tag, frame_no };
	return true;
}

static int compare(const void *a, const void *b)
{
	const struct lfb_listed_page *first = a, *second = b;

	return lfb_tag_compare(first->tag, second->tag);
}

void lfb_page_list_sort(struct lfb_page_list *list)
{
	size_t kept = 1;

	if (!list->count)
		return;
	qsort(list->pages, list->count, sizeof(*list->pages), compare);
	for (size_t i = 1; i < list->count; i++)
		if (compare(&list->pages[i], &list->pages[kept - 1]) ||
		    list->pages[i].frame_no != list->pages[kept - 1].frame_no)
			list->pages[kept++] = list->pages[i];
	list->count = kept;
}

void lfb_page_list_free(struct lfb_page_list *list)
{
	if (list->pages != list->first)
		lfb_free(list->pages);
}
