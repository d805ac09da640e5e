/*
 * cost.cc - Counts the instructions that the same work takes by C calls and by guards.
 *
 * A child does the work one step at a time under ptrace, so the counts are exact. The
 * library is stubs.cc, whose calls take the same steps for both.
 */
#define LFB_NO_INLINE

#include <lfbuf.hpp>

#include <csignal>
#include <cstdlib>
#include <err.h>
#include <sys/ptrace.h>
#include <sys/wait.h>
#include <unistd.h>

#include "stubs.h"

struct handles {
	lfb_worker *worker;
	lfb_file *file;
	lfb_stream *stream;
};

struct guards {
	lfb::worker worker;
	lfb::file file;
	lfb::stream stream;
};

/* Not static, so that each is compiled for any caller. */
#define MEASURED __attribute__((noinline)) int

uint64_t sum;

static uint64_t &word(void *data)
{
	return *static_cast<uint64_t *>(data);
}

MEASURED read_pages(handles &with)
{
	for (uint64_t page_no = 0; page_no < STUB_PAGES; page_no++) {
		lfb_page page;
		int error = lfb_pin(with.worker, with.file, page_no, LFB_SHARED, &page);

		if (error)
			return error;
		sum += word(page.data);
		lfb_unpin(with.worker, &page);
	}
	return 0;
}

MEASURED read_pages(guards &with)
{
	for (uint64_t page_no = 0; page_no < STUB_PAGES; page_no++) {
		lfb::pin page(with.worker, with.file, page_no, LFB_SHARED);

		if (!page)
			return page.error();
		sum += word(page.data());
	}
	return 0;
}

MEASURED update_pages(handles &with)
{
	for (uint64_t page_no = 0; page_no < STUB_PAGES; page_no++) {
		lfb_page page;
		int error = lfb_pin_with(with.worker, with.file, page_no, LFB_SHARED, LFB_PIN_TRY,
					 &page);

		if (error)
			return error;
		if (lfb_relatch(with.worker, &page, LFB_EXCLUSIVE) == 0) {
			stub_work_on(page.data);
			lfb_mark_dirty(with.worker, &page, page_no);
		}
		lfb_unpin(with.worker, &page);
	}
	return 0;
}

MEASURED update_pages(guards &with)
{
	for (uint64_t page_no = 0; page_no < STUB_PAGES; page_no++) {
		lfb::pin page(with.worker, with.file, page_no, LFB_SHARED, LFB_PIN_TRY);

		if (!page)
			return page.error();
		if (page.relatch(LFB_EXCLUSIVE) == 0) {
			stub_work_on(page.data());
			page.mark_dirty(page_no);
		}
	}
	return 0;
}

MEASURED scan_pages(handles &with)
{
	lfb_page page;

	while (lfb_stream_next(with.stream, &page, nullptr) == 0) {
		sum += word(page.data);
		lfb_unpin(with.worker, &page);
	}
	return 0;
}

MEASURED scan_pages(guards &with)
{
	while (lfb::pin page{ with.stream })
		sum += word(page.data());
	return 0;
}

/* The call might have changed the guard, for all that the compiler knows. */
MEASURED call_out(handles &with)
{
	for (uint64_t page_no = 0; page_no < STUB_PAGES; page_no++) {
		lfb_page page;
		int error = lfb_pin(with.worker, with.file, page_no, LFB_SHARED, &page);

		if (error)
			return error;
		stub_work_on(page.data);
		lfb_unpin(with.worker, &page);
	}
	return 0;
}

MEASURED call_out(guards &with)
{
	for (uint64_t page_no = 0; page_no < STUB_PAGES; page_no++) {
		lfb::pin page(with.worker, with.file, page_no, LFB_SHARED);

		if (!page)
			return page.error();
		stub_work_on(page.data());
	}
	return 0;
}

template <class With> static long steps_a_page(int (*work)(With &), With &with)
{
	pid_t child = fork();
	long steps = 0;
	int status;

	if (child == 0) {
		if (ptrace(PTRACE_TRACEME, 0, nullptr, nullptr))
			_exit(77);
		raise(SIGSTOP);
		_exit(work(with) || stub_unpins != STUB_PAGES);
	}
	for (; waitpid(child, &status, 0) == child; steps++) {
		if (WIFEXITED(status) && WEXITSTATUS(status) == 77)
			errx(77, "skipped: ptrace is forbidden");
		if (status == 0)
			return steps /
			       STUB_PAGES; /* The way in and out is less than a step a page. */
		if (!WIFSTOPPED(status) ||
		    (WSTOPSIG(status) != SIGTRAP && WSTOPSIG(status) != SIGSTOP))
			errx(1, "the work failed, with status %#x", static_cast<unsigned>(status));
		if (ptrace(PTRACE_SINGLESTEP, child, nullptr, nullptr))
			break;
	}
	err(1, "cannot trace a child");
}

static bool compare(const char *name, int (*by_calls)(handles &), int (*by_guards)(guards &),
		    long allowance)
{
	lfb::pool pool(lfb_pool_options(), [](void *, const lfb::close_failure &) { abort(); });
	guards guarded;

	guarded.worker = lfb::worker(pool);
	guarded.file = lfb::file(guarded.worker, "stub");
	guarded.stream = lfb::stream(guarded.worker, guarded.file, lfb_stream_options());
	handles bare = { guarded.worker.get(), guarded.file.get(), guarded.stream.get() };
	long calls = steps_a_page(by_calls, bare), guard = steps_a_page(by_guards, guarded);

	std::printf("%-8s %3ld instructions a page by C calls, %3ld by guards\n", name, calls,
		    guard);
	return calls > 0 && guard <= calls + allowance;
}

int main()
{
	/*
	 * A guard stores its worker, and the compiler may lay the loop out with one more jump.
	 * After a call out, it also tests the worker and branches.
	 */
	const long extra = 2, retest = 2;
	bool cheap = compare("read", read_pages, read_pages, extra);

	cheap &= compare("update", update_pages, update_pages, extra);
	cheap &= compare("scan", scan_pages, scan_pages, extra);
	cheap &= compare("call out", call_out, call_out, extra + retest);
	return !cheap;
}
