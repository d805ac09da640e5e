/*
 * decoding.c - A page that is stored in another form than the pool holds it in.
 */
#include "rig.h"
#include "support/async.h"

#define KEY 0x5a
#define PAGES 64

static uint64_t undecodable, unverifiable;
static atomic_uint decoded;

static void flip(void *data)
{
	for (size_t i = 0; i < rig.page_size; i++)
		((unsigned char *)data)[i] ^= KEY;
}

static int encode(void *arg, const lfb_file *file, uint64_t page_no, void *copy)
{
	(void)arg, (void)file, (void)page_no;
	flip(copy);
	return 0;
}

static int verify_encoded(void *arg, const lfb_file *file, uint64_t page_no, const void *data)
{
	char copy[1024];

	(void)arg, (void)file;
	flip(memcpy(copy, data, sizeof(copy)));
	return version_of(copy, page_no) == 2 && page_no != unverifiable ? 0 : -EBADMSG;
}

static int decode(void *arg, const lfb_file *file, uint64_t page_no, void *data)
{
	(void)arg, (void)file;
	decoded++;
	flip(data);
	return page_no == undecodable ? -ENOKEY : 0;
}

static void forget_pages(void)
{
	assert_ok(lfb_file_discard(rig.worker, rig.file, 0, PAGES));
}

static void open_encoded(bool real_files, bool verifies)
{
	rig_open(.frames = 4 * PAGES, .pages = PAGES, .real_files = real_files,
		 .pool = { .stamp_page = encode,
			   .verify_page = verifies ? verify_encoded : NULL,
			   .decode_page = decode });
	undecodable = unverifiable = UINT64_MAX;
	decoded = 0;
	for (uint64_t page_no = 0; page_no < PAGES; page_no++)
		assert_ok(try_write(rig.worker, page_no, LFB_PIN_OVERWRITE, 2, 0));
	assert_ok(lfb_checkpoint(rig.worker));
	assert_int_not_equal(stored_version(0), 2);
	forget_pages();
}

static int by_pin(uint64_t page_no, lfb_page *page)
{
	return lfb_pin(rig.worker, rig.file, page_no, LFB_SHARED, page);
}

static int by_async_pin(uint64_t page_no, lfb_page *page)
{
	return pin_patiently(rig.worker, rig.file, page_no, LFB_SHARED, LFB_PIN_ASYNC, page);
}

static int by_stream(uint64_t page_no, lfb_page *page)
{
	lfb_stream_options options = { page_no, 1, .latch = LFB_SHARED };
	lfb_stream *stream;

	assert_ok(lfb_stream_open(rig.worker, rig.file, &options, &stream));
	int error = lfb_stream_next(stream, page, NULL);

	lfb_stream_close(stream);
	return error;
}

static int (*const ways[])(uint64_t page_no, lfb_page *page) = { by_pin, by_stream, by_async_pin };

TEST(every_way_in_decodes_a_page_once)
{
	for (unsigned setup = 0; setup < 4; setup++)
		for (size_t way = 0; way < COUNT_OF(ways); way++) {
			open_encoded(setup & 1, setup & 2);
			for (uint64_t i = 0; i < 2 * PAGES; i++) {
				lfb_page page;

				assert_ok(ways[way](i % PAGES, &page));
				assert_int_equal(version_of(page.data, i % PAGES), 2);
				unpin(&page);
			}
			assert_int_equal(decoded, PAGES);
			assert_ok(lfb_worker_close(rig.worker));
		}
}

TEST(a_page_that_fails_either_hook_is_not_served)
{
	for (size_t way = 0; way < COUNT_OF(ways); way++) {
		open_encoded(true, true);
		unverifiable = 1;
		undecodable = 2;
		assert_error(ways[way](1, &(lfb_page){ 0 }), -EBADMSG);
		assert_int_equal(decoded, 0);
		assert_error(ways[way](2, &(lfb_page){ 0 }), -ENOKEY);
		assert_blames("page 2: cannot decode");
		assert_false(is_resident(2));
	}
}
