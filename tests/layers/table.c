/* table.c - The page table over bare frames, against a plain array. */
#include "table/table.h"

#include <string.h>

#include "frames.h"

enum { PAGES = 4 * FRAMES };

static struct lfb_table table;

static uint32_t find(uint64_t page_no)
{
	return lfb_table_find(&table, counts, (struct lfb_tag){ 1, page_no });
}

static void claim(uint32_t frame_no)
{
	frames.headers[frame_no].state = state_claimed(frames.headers[frame_no].state);
}

static void frames_come_and_go_in_long_chains(UNUSED_STATE)
{
	uint32_t holder[PAGES];

	memset(holder, 0xff, sizeof(holder));
	assert_int_equal(lfb_table_open(&table, &frames), 0);
	uint32_t buckets = table.bucket_count;
	table.bucket_count = 4;
	for (uint64_t step = 0; step < 20000; step++) {
		uint64_t random = lfb_tag_hash((struct lfb_tag){ 7, step }) >> 16;
		uint32_t frame_no = (uint32_t)(random % FRAMES),
			 page_no = (uint32_t)(random >> 16) % PAGES;
		uint64_t old_page = frames.headers[frame_no].page_no;

		claim(frame_no);
		lfb_table_remove(&table, counts, frame_no);
		if (holder[old_page] == frame_no)
			holder[old_page] = LFB_NO_FRAME;
		assert_int_equal(find(old_page), holder[old_page]);

		fill(frame_no, page_no, 0);
		assert_int_equal(lfb_table_insert(&table, counts, frame_no),
				 holder[page_no] == LFB_NO_FRAME);
		if (holder[page_no] == LFB_NO_FRAME)
			holder[page_no] = frame_no;
		assert_int_equal(find(page_no), holder[page_no]);
	}
	for (uint64_t page_no = 0; page_no < PAGES; page_no++)
		assert_int_equal(find(page_no), holder[page_no]);
	table.bucket_count = buckets;
	lfb_table_close(&table);
}

/* T4 */
static void a_leaving_frame_makes_way_without_its_owner(UNUSED_STATE)
{
	assert_int_equal(lfb_table_open(&table, &frames), 0);
	fill(0, 9, 0);
	assert_true(lfb_table_insert(&table, counts, 0));
	claim(0);
	fill(1, 9, 0);
	assert_true(lfb_table_insert(&table, counts, 1));
	lfb_table_remove(&table, counts, 0);
	assert_int_equal(find(9), 1);
	lfb_table_close(&table);
}

static void a_file_that_fits_keeps_all_its_hints(UNUSED_STATE)
{
	assert_int_equal(lfb_table_open(&table, &frames), 0);
	for (uint32_t page_no = 0; page_no < FRAMES; page_no++)
		lfb_table_set_hint(&table, (struct lfb_tag){ 12345, page_no },
				   FRAMES - 1 - page_no);
	for (uint32_t page_no = 0; page_no < FRAMES; page_no++)
		assert_int_equal(lfb_table_hint(&table, (struct lfb_tag){ 12345, page_no }),
				 FRAMES - 1 - page_no);
	/* Another page's hint in the same place names no frame. */
	assert_true(lfb_table_hint(&table, (struct lfb_tag){ 12345, table.hint_mask + 1 }) >=
		    FRAMES);
	lfb_table_close(&table);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		LAYER_TEST(frames_come_and_go_in_long_chains),
		LAYER_TEST(a_leaving_frame_makes_way_without_its_owner),
		LAYER_TEST(a_file_that_fits_keeps_all_its_hints),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
