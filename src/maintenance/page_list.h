/* page_list.h - A growing list of pages, each with the frame where it was seen. */
#ifndef LFB_MAINTENANCE_PAGE_LIST_H
#define LFB_MAINTENANCE_PAGE_LIST_H

#include "frame/frame.h"

struct lfb_listed_page {
	struct lfb_tag tag;
	uint32_t frame_no;
};

/* Zero is the empty list. It must not be moved. */
struct lfb_page_list {
	struct lfb_listed_page *pages;
	size_t count, capacity;
	struct lfb_listed_page first[64]; /* Room that needs no memory. */
};

/* False if the list is full and there is no memory for more. */
bool lfb_page_list_add(struct lfb_page_list *list, struct lfb_tag tag, uint32_t frame_no);
/* Into file order, without repeats. */
void lfb_page_list_sort(struct lfb_page_list *list);
void lfb_page_list_free(struct lfb_page_list *list);

#endif
