/* stubs.cc - The library's calls with no work in them, so that only the caller's is counted. */
#define LFB_NO_INLINE

#include "stubs.h"

#include <cerrno>
#include <lfbuf.h>

static uint64_t memory;
unsigned stub_unpins;

template <class Handle> static int open_stub(Handle **out)
{
	*out = reinterpret_cast<Handle *>(&memory);
	return 0;
}

static int pin_stub(lfb_page *out)
{
	out->data = &memory;
	return 0;
}

void stub_work_on(void *)
{
}

/* clang-format off */
int lfb_pool_open(const lfb_pool_options *, lfb_pool **out) { return open_stub(out); }
int lfb_worker_open(lfb_pool *, lfb_worker **out) { return open_stub(out); }
int lfb_file_open(lfb_worker *, const char *, unsigned, lfb_file **out) { return open_stub(out); }
int lfb_pool_close(lfb_pool *) { return 0; }
int lfb_worker_close(lfb_worker *) { return 0; }
int lfb_file_close(lfb_worker *, lfb_file *) { return 0; }
void lfb_stream_close(lfb_stream *) {}
const char *lfb_last_error(const lfb_worker *) { return ""; }
int lfb_relatch(lfb_worker *, lfb_page *, lfb_latch) { return 0; }
int lfb_mark_dirty(lfb_worker *, lfb_page *, uint64_t) { return 0; }
/* clang-format on */

int lfb_stream_open(lfb_worker *, lfb_file *, const lfb_stream_options *, lfb_stream **out)
{
	return open_stub(out);
}

int lfb_pin(lfb_worker *, lfb_file *, uint64_t, lfb_latch, lfb_page *out)
{
	return pin_stub(out);
}

int lfb_pin_with(lfb_worker *, lfb_file *, uint64_t, lfb_latch, unsigned, lfb_page *out)
{
	return pin_stub(out);
}

int lfb_stream_next(lfb_stream *, lfb_page *out, uint64_t *)
{
	return stub_unpins < STUB_PAGES ? pin_stub(out) : -ENODATA;
}

int lfb_unpin(lfb_worker *, lfb_page *)
{
	stub_unpins++;
	return 0;
}
