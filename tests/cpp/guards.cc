/* guards.cc - What lfbuf.hpp promises, on real files. */
#include <lfbuf.hpp>

#include <algorithm>
#include <cstdlib>
#include <cstring>
#include <fcntl.h>
#include <string>
#include <sys/mman.h>
#include <sys/wait.h>
#include <thread>
#include <type_traits>
#include <unistd.h>
#include <vector>

extern "C" {
#include "support/scratch.h"
}

#define CHECK(condition) check(static_cast<bool>(condition), #condition, __LINE__)

static void check(bool holds, const char *condition, int line)
{
	if (holds)
		return;
	std::fprintf(stderr, "%s:%d: %s is false\n", __FILE__, line, condition);
	std::abort();
}

template <class Guard> struct only_moves {
	static_assert(!std::is_copy_constructible<Guard>::value, "a copy would close twice");
	static_assert(!std::is_copy_assignable<Guard>::value, "a copy would close twice");
	static_assert(std::is_nothrow_move_constructible<Guard>::value, "containers need this");
	static_assert(std::is_nothrow_move_assignable<Guard>::value, "containers need this");
};

template struct only_moves<lfb::pool>;
template struct only_moves<lfb::worker>;
template struct only_moves<lfb::file>;
template struct only_moves<lfb::stream>;
template struct only_moves<lfb::pin>;
template struct only_moves<lfb::detached_pin>;

static_assert(sizeof(lfb::pin) == sizeof(lfb_page) + sizeof(void *), "a page and its worker");

/* A temporary would close under its user. */
static_assert(!std::is_constructible<lfb::pin, lfb::worker &, lfb::file, int, lfb_latch>(), "");
static_assert(!std::is_constructible<lfb::pin, lfb::worker, lfb::file &, int, lfb_latch>(), "");
static_assert(!std::is_constructible<lfb::stream, lfb::worker &, lfb::file, lfb_stream_options>(),
	      "");

enum { PAGE_BYTES = 512, PAGES = 8 };

/* ---- Files that can be made to fail, and a handler that keeps what it hears ---- */

struct report {
	int error;
	std::string reason;
	lfb_pool *open_pool;
	lfb_file *open_file;
};

static std::vector<report> reports;
static std::atomic<int> write_error, sync_error, open_files;
static lfb_storage storage;

static void remember(void *arg, const lfb::close_failure &failure)
{
	CHECK(arg == &reports);
	reports.push_back({ failure.error, failure.reason, failure.open_pool, failure.open_file });
}

static report only_report()
{
	CHECK(reports.size() == 1);
	report heard = reports[0];
	reports.clear();
	return heard;
}

static void wrap_storage()
{
	storage = lfb_posix_storage;
	storage.descriptor = nullptr;
	storage.open = [](void *arg, const char *path, unsigned flags, size_t page_size,
			  lfb_storage_file *out) {
		int error = lfb_posix_storage.open(arg, path, flags, page_size, out);

		open_files += !error;
		return error;
	};
	storage.close = [](void *arg, void *handle) {
		open_files--;
		lfb_posix_storage.close(arg, handle);
	};
	storage.write = [](void *arg, void *handle, const iovec *parts, int count,
			   uint64_t offset) {
		return write_error ? int64_t{ write_error }
				   : lfb_posix_storage.write(arg, handle, parts, count, offset);
	};
	storage.sync = [](void *arg, void *handle) {
		return sync_error ? sync_error.load() : lfb_posix_storage.sync(arg, handle);
	};
}

static lfb_pool_options pool_options()
{
	lfb_pool_options options = {};

	options.page_size = PAGE_BYTES;
	options.size_bytes = size_t{ 64 } * PAGE_BYTES;
	options.storage = &storage;
	options.no_background_threads = true;
	return options;
}

static lfb_stream_options whole_file()
{
	lfb_stream_options options = {};

	options.page_count = PAGES;
	return options;
}

static char first_byte(const lfb::pin &page)
{
	CHECK(page);
	return *static_cast<char *>(page.data());
}

static char stored(const char *path, off_t page_no = 0)
{
	int descriptor = open(path, O_RDONLY);
	char byte = 0;

	CHECK(pread(descriptor, &byte, 1, page_no * PAGE_BYTES) == 1);
	close(descriptor);
	return byte;
}

static void put(lfb::worker &worker, const lfb::file &file, uint64_t page_no, char byte)
{
	lfb::pin page(worker, file, page_no, LFB_EXCLUSIVE);

	CHECK(page);
	*static_cast<char *>(page.data()) = byte;
	CHECK(page.mark_dirty() == 0);
}

/* A new file whose page 0 is dirty, and starts with 'x'. */
struct rig {
	explicit rig(const char *path = "data")
	    : pool(pool_options(), remember, &reports), worker(pool),
	      file(worker, path, LFB_CREATE_NEW)
	{
		uint64_t first;

		CHECK(file.error() == 0);
		CHECK(lfb_file_extend(worker.get(), file.get(), PAGES, &first) == 0);
		put(worker, file, 0, 'x');
	}

	lfb::pool pool;
	lfb::worker worker;
	lfb::file file;
};

/* ---- Opening and closing ---- */

static void destructors_write_and_close()
{
	{
		rig r;

		CHECK(stored("data") == 0 && open_files == 1);
	}
	CHECK(stored("data") == 'x');
}

static void close_empties_a_guard_and_may_be_repeated()
{
	rig r;
	lfb::stream stream(r.worker, r.file, whole_file());
	lfb::pin page(stream);

	for (int round = 0; round < 2; round++) {
		CHECK(page.close() == 0 && page.error() == -EBADF && !page.data());
		stream.close();
		CHECK(stream.error() == -EBADF && !stream);
		CHECK(r.file.close(r.worker) == 0 && r.file.error() == -EBADF && !r.file);
		CHECK(stored("data") == 'x' && open_files == 0);
		CHECK(r.worker.close() == 0 && r.worker.error() == -EBADF && !r.worker);
		CHECK(r.pool.close() == 0 && r.pool.error() == -EBADF && !r.pool.get());
	}
}

static void a_failed_open_passes_its_error_down()
{
	lfb_pool_options options = pool_options();
	char reason[100] = "";

	options.error = reason;
	options.error_size = sizeof(reason);
	CHECK(lfb::pool(options, nullptr).error() == -EINVAL && std::strstr(reason, "handler"));
	options.page_size = 3;
	lfb::pool pool(options, remember, &reports);
	lfb::worker worker(pool);
	lfb::file file(worker, "data", LFB_CREATE);
	CHECK(!pool && !worker && !file && file.error() == -EINVAL);
	CHECK(lfb::stream(worker, file, whole_file()).error() == -EINVAL);

	rig r;
	lfb::file missing(r.worker, "missing");
	CHECK(lfb::stream(r.worker, missing, whole_file()).error() == -ENOENT);
	CHECK(r.file.close(worker) == -EINVAL && r.file);
	lfb::pin beyond(r.worker, r.file, PAGES, LFB_SHARED);
	CHECK(!beyond && beyond.error() == -ERANGE && !beyond.data());
}

static void close_refuses_while_the_handle_is_in_use()
{
	rig r;
	lfb::stream stream(r.worker, r.file, whole_file());
	char reason[100] = "";

	CHECK(r.pool.close(reason, sizeof(reason)) == -EBUSY && std::strstr(reason, "guards"));
	CHECK(r.worker.close() == -EBUSY && r.file.close(r.worker) == -EBUSY);
	lfb::pin page(stream);
	stream.close();
	CHECK(r.worker.close() == -EBUSY && r.file.abandon(r.worker) == -EBUSY);
	CHECK(first_byte(page) == 'x' && page.close() == 0);
	CHECK(r.worker.close() == 0 && r.pool.close() == -EBUSY); /* The file still uses it. */
}

static void a_failed_close_can_be_retried()
{
	rig r;

	write_error = -ENOSPC;
	CHECK(r.file.close(r.worker) == -ENOSPC && r.file);
	write_error = 0;
	CHECK(r.file.close(r.worker) == 0 && stored("data") == 'x');
}

static void abandon_writes_nothing()
{
	rig r;

	CHECK(r.file.abandon(r.worker) == 0 && !r.file && open_files == 0 && stored("data") == 0);
}

/* ---- Destructors that fail ---- */

static void a_file_that_cannot_be_written_stays_with_its_pool()
{
	rig r;
	lfb_file *handle = r.file.get();
	char reason[200] = "";

	write_error = -ENOSPC;
	r.file = lfb::file();
	report heard = only_report();
	CHECK(heard.error == -ENOSPC && heard.open_file == handle && !heard.open_pool);
	CHECK(heard.reason.find("data") != std::string::npos);

	CHECK(r.worker.close() == 0);
	CHECK(r.pool.close(reason, sizeof(reason)) == -ENOSPC && std::strstr(reason, "data"));
	write_error = 0;
	CHECK(r.pool.close() == 0 && stored("data") == 'x');
}

static void a_pool_that_cannot_be_written_goes_to_the_handler()
{
	{
		rig r;

		write_error = -ENOSPC;
	}
	CHECK(reports.size() == 2 && reports[0].open_file);
	reports.erase(reports.begin());
	report heard = only_report();
	CHECK(heard.error == -ENOSPC && heard.reason.find("data") != std::string::npos);
	write_error = 0;
	CHECK(heard.open_pool && lfb_pool_close(heard.open_pool) == 0 && stored("data") == 'x');
}

static void a_file_whose_sync_failed_can_still_be_abandoned()
{
	rig r;

	sync_error = -EIO;
	r.file = lfb::file();
	sync_error = 0;
	report heard = only_report();
	CHECK(heard.error == -EIO && lfb_checkpoint(r.worker.get()) == -EIO);
	CHECK(lfb_file_abandon(r.worker.get(), heard.open_file) == 0);
}

static bool forks_wipe_memory()
{
	void *page = mmap(nullptr, 1, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	int status;

	CHECK(page != MAP_FAILED && madvise(page, 1, MADV_WIPEONFORK) == 0);
	*static_cast<char *>(page) = 1;
	if (fork() == 0)
		_exit(*static_cast<char *>(page));
	CHECK(wait(&status) > 0 && munmap(page, 1) == 0);
	return status == 0;
}

static void a_forked_child_drops_its_guards_in_silence()
{
	if (!forks_wipe_memory()) {
		std::fprintf(stderr, "skipped: %s\n[  SKIPPED ] %s\n",
			     "this system accepts MADV_WIPEONFORK and ignores it", __func__);
		return;
	}
	rig r;
	lfb::stream stream(r.worker, r.file, whole_file());
	lfb::pin page(stream);
	int status;
	pid_t child = fork();

	if (child == 0) {
		page = lfb::pin();
		stream.close();
		CHECK(r.file.close(r.worker) == -ECHILD);
		r.file = lfb::file();
		r.worker = lfb::worker();
		r.pool = lfb::pool();
		_exit(!reports.empty());
	}
	CHECK(waitpid(child, &status, 0) == child && status == 0);
	CHECK(stored("data") == 0 && first_byte(page) == 'x');
}

/* ---- Order and moves ---- */

enum part { POOL, WORKER, FILE_GUARD, STREAM, PIN, PARTS };

/* Whatever is left must still work, and only a pin or a stream can get a close refused. */
static void drop_in_order(const int *order)
{
	auto dies = [order](part which) { return std::find(order, order + PARTS, which); };
	rig r;
	lfb::stream stream(r.worker, r.file, whole_file());
	lfb::pin page(stream);
	uint64_t expected = 1, page_no;

	for (const int *next = order; next < order + PARTS; next++) {
		if (*next == POOL)
			r.pool = lfb::pool();
		else if (*next == WORKER)
			r.worker = lfb::worker();
		else if (*next == FILE_GUARD)
			r.file = lfb::file();
		else if (*next == STREAM)
			stream = lfb::stream();
		else
			page = lfb::pin();
		CHECK(next >= dies(PIN) || first_byte(page) == 'x');
		CHECK(next >= dies(STREAM) ||
		      (lfb::pin(stream, &page_no) && page_no == expected++));
		CHECK(next >= dies(FILE_GUARD) || lfb_file_pages(r.file.get()) == PAGES);
		CHECK(next >= dies(WORKER) || lfb_write_error(r.worker.get()) == 0);
	}

	bool file_refused = dies(FILE_GUARD) < std::max(dies(PIN), dies(STREAM));
	bool worker_refused = std::max(dies(WORKER), dies(STREAM)) < dies(PIN);
	bool pool_refused = order[PARTS - 1] == PIN;
	CHECK(static_cast<int>(reports.size()) == file_refused + worker_refused + pool_refused);
	for (const report &heard : reports)
		CHECK(heard.error == -EBUSY && !heard.reason.empty());
	if (pool_refused)
		CHECK(lfb_pool_close(reports.back().open_pool) == 0);
	reports.clear();
	CHECK(open_files == 0 && stored("data") == 'x' && unlink("data") == 0);
}

static void every_order_of_destruction_is_safe()
{
	int order[PARTS] = { POOL, WORKER, FILE_GUARD, STREAM, PIN };

	do
		drop_in_order(order);
	while (std::next_permutation(order, order + PARTS));
}

/* A struct's assignment goes from its first member on: the reverse of its destruction. */
static void assigning_a_whole_struct_closes_the_old_one()
{
	rig r("old");

	r = rig("new");
	CHECK(stored("old") == 'x' && open_files == 1);
	put(r.worker, r.file, 0, 'y');
	CHECK(r.file.close(r.worker) == 0 && stored("new") == 'y');
}

template <class Guard> static void move_about(Guard &guard)
{
	Guard &same = guard;
	Guard other(std::move(guard));

	/* NOLINTNEXTLINE(clang-analyzer-cplusplus.Move): that state is promised. */
	CHECK(other && same.error() == -EBADF);
	guard = std::move(other);
	guard = std::move(same);
	CHECK(guard && guard.error() == 0);
}

static void moves_keep_the_handle()
{
	rig r;
	lfb::stream stream(r.worker, r.file, whole_file());
	lfb::pin page(stream);

	move_about(r.pool);
	move_about(r.worker);
	move_about(r.file);
	move_about(stream);
	move_about(page);
	CHECK(first_byte(page) == 'x' && lfb_worker_pins(r.worker.get()) == 1);

	std::vector<lfb::pin> pages;
	while (lfb::pin next{ stream })
		pages.push_back(std::move(next));
	CHECK(lfb::pin(stream).error() == -ENODATA && lfb_worker_pins(r.worker.get()) == PAGES);
	page = std::move(pages.back());
	pages.clear();
	CHECK(first_byte(page) == 0 && lfb_worker_pins(r.worker.get()) == 1);
}

static void the_last_thread_closes_the_pool()
{
	std::vector<std::thread> threads;
	{
		rig r;

		for (uint64_t page_no = 1; page_no < PAGES; page_no++)
			threads.emplace_back(
				[page_no](lfb::worker &&given, lfb::file &&given_file) {
					lfb::worker worker(std::move(given));
					lfb::file file(std::move(given_file));

					put(worker, file, page_no, 't');
				},
				lfb::worker(r.pool), lfb::file(r.worker, "data"));
	}
	for (std::thread &thread : threads)
		thread.join();
	for (off_t page_no = 1; page_no < PAGES; page_no++)
		CHECK(stored("data", page_no) == 't');
}

/* ---- Pins ---- */

static void a_pin_makes_each_c_call()
{
	rig r;
	lfb::worker other(r.pool);
	lfb_view view;
	auto try_pin = [&](lfb_latch latch) {
		return lfb::pin(other, r.file, 1, latch, LFB_PIN_TRY).error();
	};

	CHECK(lfb_view_begin(r.worker.get(), r.file.get(), 1, &view) == 0);
	lfb::pin page(r.worker, view, LFB_UNLATCHED);
	CHECK(page && page.latch_for_cleanup() == 0 && try_pin(LFB_SHARED) == -EAGAIN);
	CHECK(page.mark_dirty(7) == 0 && lfb_recovery_lsn(r.pool.get()) == 7);
	CHECK(page.relatch(LFB_SHARED) == 0 && try_pin(LFB_EXCLUSIVE) == -EAGAIN);
	lfb::pin reader(other, r.file, 1, LFB_SHARED);
	CHECK(reader && page.try_relatch(LFB_EXCLUSIVE) == -EAGAIN);
	CHECK(lfb::pin(r.worker, view, LFB_SHARED).error() == -ESTALE);
}

static void a_pin_knows_its_page_and_its_side_data()
{
	static char handed_back;
	lfb_pool_options options = pool_options();

	options.side_bytes = 1;
	options.page_left = [](void *, const lfb_file *, uint64_t, void *side) {
		handed_back = *static_cast<char *>(side);
	};
	CHECK(rig().file); /* It makes the file, and closes it. */
	lfb::pool pool(options, remember, &reports);
	lfb::worker worker(pool);
	lfb::file file(worker, "data");
	lfb::pin page(worker, file, 5, LFB_EXCLUSIVE);

	CHECK(page.page_file() == file.get() && page.page_number() == 5);
	*static_cast<char *>(page.side()) = 's';
	CHECK(page.close() == 0 && file.close(worker) == 0 && handed_back == 's');
}

static void guards_give_statistics_and_the_version()
{
	rig r;
	lfb::worker second(r.pool);
	lfb::pin page(second, r.file, 0, LFB_SHARED);

	CHECK(r.worker.stats().pages_read == 1 && r.worker.stats().hits == 0);
	CHECK(second.stats().pages_read == 0 && second.stats().hits == 1);
	CHECK(r.pool.stats().dirty_pages == 1 && r.pool.pinned_frames() == 1);
	CHECK(lfb::worker().stats().hits + lfb::pool().stats().frames +
		      lfb::pool().pinned_frames() ==
	      0);
	CHECK(lfb::version_matches());
}

static void a_worker_resizes_its_pool()
{
	lfb_pool_options options = pool_options();

	options.max_size_bytes = 2 * options.size_bytes;
	lfb::pool pool(options, remember, &reports);
	lfb::worker worker(pool);

	CHECK(worker.resize_pool(options.max_size_bytes) == 0 && pool.stats().frames == 128);
	CHECK(worker.resize_pool(2 * options.max_size_bytes) == -EINVAL);
	CHECK(lfb::worker().resize_pool(options.size_bytes) == -EBADF);
}

/* ---- Pins that change workers ---- */

static void a_pin_goes_to_another_thread()
{
	rig r;
	lfb::pin page(r.worker, r.file, 1, LFB_EXCLUSIVE);
	lfb::detached_pin parcel(r.worker, std::move(page));

	CHECK(parcel && r.worker.close() == 0);
	std::thread([&] {
		lfb::worker worker(r.pool);
		lfb::pin taken(worker, std::move(parcel));

		*static_cast<char *>(taken.data()) = 'y';
		CHECK(taken.mark_dirty() == 0);
	}).join();
	CHECK(!parcel && parcel.error() == -EBADF && r.pool.pinned_frames() == 0);
	r.file = lfb::file();
	CHECK(stored("data", 1) == 'y');
}

/* NOLINTBEGIN(bugprone-use-after-move): a refusal leaves the source as it was. */
static void a_refused_handover_leaves_the_page_where_it_was()
{
	rig r, other("other");
	lfb::worker second(r.pool), none;
	lfb::pin page(r.worker, r.file, 0, LFB_SHARED);

	CHECK(lfb::detached_pin(second, std::move(page)).error() == -EINVAL && page);
	CHECK(lfb::detached_pin(none, std::move(page)).error() == -EBADF && page);
	CHECK(lfb::detached_pin(second, lfb::pin(second, r.file, PAGES, LFB_SHARED)).error() ==
	      -ERANGE);
	lfb::detached_pin parcel(r.worker, std::move(page));

	CHECK(!page && lfb::pin(other.worker, std::move(parcel)).error() == -EINVAL && parcel);
	CHECK(lfb::pin(second, lfb::detached_pin()).error() == -EBADF);
	CHECK(first_byte(lfb::pin(second, std::move(parcel))) == 'x');
}
/* NOLINTEND(bugprone-use-after-move) */

static void a_detached_pin_that_dies_unpins()
{
	rig r;
	lfb::detached_pin parcel(r.worker, lfb::pin(r.worker, r.file, 0, LFB_EXCLUSIVE));

	parcel = lfb::detached_pin(r.worker, lfb::pin(r.worker, r.file, 1, LFB_SHARED));
	CHECK(r.pool.pinned_frames() == 1);

	/* The file stays with its pool, which the pin is the last to use. */
	r.file = lfb::file();
	CHECK(only_report().error == -EBUSY);
	r.worker = lfb::worker();
	r.pool = lfb::pool();
	CHECK(open_files == 1);
	parcel = lfb::detached_pin();
	CHECK(stored("data") == 'x');
}

#ifdef __cpp_exceptions
static void an_exception_unwinds_the_guards()
{
	try {
		rig r;
		lfb::pin page(r.worker, r.file, 0, LFB_EXCLUSIVE);

		throw first_byte(page);
	} catch (char byte) {
		CHECK(byte == 'x' && stored("data") == 'x');
	}
}
#endif

#define RUN(test) run(#test, test)

static void run(const char *name, void (*test)())
{
	std::fprintf(stderr, "%s\n", name);
	scratch_enter();
	test();
	CHECK(reports.empty() && open_files == 0);
	scratch_leave();
}

int main()
{
	wrap_storage();
	RUN(destructors_write_and_close);
	RUN(close_empties_a_guard_and_may_be_repeated);
	RUN(a_failed_open_passes_its_error_down);
	RUN(close_refuses_while_the_handle_is_in_use);
	RUN(a_failed_close_can_be_retried);
	RUN(abandon_writes_nothing);
	RUN(a_file_that_cannot_be_written_stays_with_its_pool);
	RUN(a_pool_that_cannot_be_written_goes_to_the_handler);
	RUN(a_file_whose_sync_failed_can_still_be_abandoned);
	RUN(a_forked_child_drops_its_guards_in_silence);
	RUN(every_order_of_destruction_is_safe);
	RUN(assigning_a_whole_struct_closes_the_old_one);
	RUN(moves_keep_the_handle);
	RUN(the_last_thread_closes_the_pool);
	RUN(a_pin_makes_each_c_call);
	RUN(a_pin_knows_its_page_and_its_side_data);
	RUN(guards_give_statistics_and_the_version);
	RUN(a_worker_resizes_its_pool);
	RUN(a_pin_goes_to_another_thread);
	RUN(a_refused_handover_leaves_the_page_where_it_was);
	RUN(a_detached_pin_that_dies_unpins);
#ifdef __cpp_exceptions
	RUN(an_exception_unwinds_the_guards);
#endif
	return 0;
}
