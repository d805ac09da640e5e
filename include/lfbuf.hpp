/*
 * lfbuf.hpp - Move-only guards for the handles of lfbuf.h. C++11; nothing throws.
 *
 * - A constructor that fails leaves its guard empty, and error() says why.
 * - close() returns the error and keeps the handle. A destructor or an assignment
 *   cannot, so it leaves the handle open, with its dirty pages, and tells the pool's
 *   close_handler.
 * - Guards may die in any order. A pool stays open for its workers, files and detached
 *   pins, and a worker for its streams. A close that would pull a page from under a
 *   pin, or a file from under a stream, fails with -EBUSY.
 * - The rules of lfbuf.h hold, destructors included: hold no latch when a file's
 *   guard dies. get() lends a handle to the C calls, which must not close it.
 */
#ifndef LFBUF_HPP
#define LFBUF_HPP

#include <atomic>
#include <cerrno>
#include <cstdio>
#include <new>
#include <utility>

#include "lfbuf.h"

namespace lfb
{

/* Whether the library that was linked is the release that these headers describe. */
inline bool version_matches() noexcept
{
	return lfb_version_number() == LFB_VERSION_NUMBER;
}

/* A close that failed in a destructor or an assignment. */
struct close_failure {
	int error;
	const char *reason; /* Good until the handler returns. */
	/* If the pool stayed open. No guard has it now: lfb_pool_close() is yours to retry. */
	lfb_pool *open_pool;
	/* If a file stayed open. Its pool still writes it; you may close or abandon it. */
	lfb_file *open_file;
};

/* Runs on the thread that dropped the guard, and must not throw. */
using close_handler = void (*)(void *arg, const close_failure &failure);

namespace detail
{

/* Guards move, so what they know of each other lives on the heap. */
struct pool_share {
	lfb_pool *pool;
	close_handler handler;
	void *arg;
	std::atomic<size_t> users; /* Its guard, files, detached pins and each worker_share. */
};

struct worker_share {
	lfb_worker *worker;
	pool_share *parent;
	size_t users; /* Its guard and its streams' guards, which one thread uses at a time. */
};

/* clang's analyzer cannot follow a count of users, and would take each for the last. */
#ifdef __clang_analyzer__
void free_share(void *share) noexcept;
#else
template <class Share> void free_share(Share *share) noexcept
{
	delete share;
}
#endif

inline void report(const pool_share &share, const close_failure &failure) noexcept
{
	/* What a forked child inherited is still the parent's to write, so nothing is lost. */
	if (failure.error != -ECHILD)
		share.handler(share.arg, failure);
}

/* Only a worker can hear why a pool did not close. A close that succeeds frees it. */
inline int close_pool(lfb_pool *handle, char *reason, size_t size) noexcept
{
	lfb_worker *listener = nullptr;
	bool listening = size && lfb_worker_open(handle, &listener) == 0;
	int error = lfb_pool_close(handle);

	if (error && size &&
	    std::snprintf(reason, size, "%s",
			  listening ? lfb_last_error(listener) : "cannot close the pool") < 0)
		reason[0] = '\0';
	if (error && listening)
		lfb_worker_close(listener);
	return error;
}

inline pool_share *join(pool_share *share) noexcept
{
	share->users.fetch_add(1, std::memory_order_relaxed);
	return share;
}

inline void leave(pool_share *share) noexcept
{
	/* Pairs with itself, so that the last user closes after all that the others did. */
	if (share->users.fetch_sub(1, std::memory_order_acq_rel) > 1)
		return;
	char reason[1024];
	int error = close_pool(share->pool, reason, sizeof(reason));

	if (error)
		report(*share, { error, reason, share->pool, nullptr });
	free_share(share);
}

/* A worker that refuses to close goes with its pool. */
inline void leave(worker_share *share) noexcept
{
	if (--share->users)
		return;
	int error = lfb_worker_close(share->worker);

	if (error)
		report(*share->parent, { error, lfb_last_error(share->worker), nullptr, nullptr });
	leave(share->parent);
	free_share(share);
}

/* These close what a guard holds, beyond its share. */
inline void drop(lfb_pool *, pool_share &) noexcept
{
}

inline void drop(lfb_worker *, worker_share &) noexcept
{
}

inline void drop(lfb_stream *handle, worker_share &) noexcept
{
	lfb_stream_close(handle);
}

/* With a new worker: the one that opened the file may be gone, or busy on another thread. */
inline void drop(lfb_file *handle, pool_share &share) noexcept
{
	lfb_worker *closer;
	int error = lfb_worker_open(share.pool, &closer);

	if (error)
		return report(share, { error, "cannot close a file: no worker could be opened",
				       nullptr, handle });
	error = lfb_file_close(closer, handle);
	if (error)
		report(share, { error, lfb_last_error(closer), nullptr, handle });
	lfb_worker_close(closer);
}

/* What the guards of pools, workers, files and streams have in common. */
template <class Handle, class Share> class guard
{
public:
	explicit operator bool() const noexcept
	{
		return handle_ != nullptr;
	}

	/* 0, the constructor's error, or -EBADF if it was closed, moved from or never opened. */
	int error() const noexcept
	{
		return error_;
	}

	Handle *get() const noexcept
	{
		return handle_;
	}

protected:
	guard() = default;

	guard(guard &&other) noexcept
	{
		swap(other);
	}

	guard &operator=(guard &&other) noexcept
	{
		guard taken(std::move(other));

		swap(taken);
		return *this;
	}

	~guard()
	{
		if (handle_) {
			drop(handle_, *share_);
			leave(share_);
		}
	}

	/* For when the handle has been closed. */
	Share *forget() noexcept
	{
		Share *share = share_;

		handle_ = nullptr;
		share_ = nullptr;
		error_ = -EBADF;
		return share;
	}

	Handle *handle_ = nullptr;
	Share *share_ = nullptr;
	int error_ = -EBADF;

private:
	void swap(guard &other) noexcept
	{
		std::swap(handle_, other.handle_);
		std::swap(share_, other.share_);
		std::swap(error_, other.error_);
	}
};

} // namespace detail

class detached_pin;

/* Closing an empty guard does nothing. Opening from an empty one gives that one's error. */

class pool : public detail::guard<lfb_pool, detail::pool_share>
{
public:
	pool() = default;

	/* lfb_pool_open(); -EINVAL without a handler. @arg must outlive all the pool's guards. */
	pool(const lfb_pool_options &options, close_handler handler, void *arg = nullptr) noexcept
	{
		if (!handler) {
			fail(options, -EINVAL, "a pool needs a close_handler");
			return;
		}
		auto *share = new (std::nothrow) detail::pool_share{ nullptr, handler, arg, { 1 } };
		if (!share) {
			fail(options, -ENOMEM, "cannot allocate a pool: out of memory");
			return;
		}
		error_ = lfb_pool_open(&options, &share->pool);
		if (error_) {
			delete share;
			return;
		}
		handle_ = share->pool;
		share_ = share;
	}

	/* lfb_pool_close(); -EBUSY while another guard uses it. @reason says why it failed. */
	__attribute__((warn_unused_result)) int close(char *reason = nullptr,
						      size_t size = 0) noexcept
	{
		if (!handle_)
			return 0;
		/* Acquire pairs with leave(). */
		if (share_->users.load(std::memory_order_acquire) > 1) {
			std::snprintf(reason, size, "cannot close the pool: guards still use it");
			return -EBUSY;
		}
		int result = detail::close_pool(handle_, reason, size);
		if (!result)
			detail::free_share(forget());
		return result;
	}

	/* lfb_pool_stats(); all zeros if it is empty. */
	lfb_stats stats() const noexcept
	{
		lfb_stats result = {};

		if (handle_)
			lfb_pool_stats(handle_, &result);
		return result;
	}

	/* lfb_pinned_frames() */
	uint64_t pinned_frames() const noexcept
	{
		return handle_ ? lfb_pinned_frames(handle_, nullptr) : 0;
	}

private:
	friend class worker;

	void fail(const lfb_pool_options &options, int result, const char *reason) noexcept
	{
		error_ = result;
		if (options.error)
			std::snprintf(options.error, options.error_size, "%s", reason);
	}
};

class worker : public detail::guard<lfb_worker, detail::worker_share>
{
public:
	worker() = default;

	/* lfb_worker_open() */
	explicit worker(const pool &parent) noexcept
	{
		error_ = parent.error();
		if (error_)
			return;
		auto *share = new (std::nothrow) detail::worker_share{ nullptr, nullptr, 1 };
		error_ = share ? lfb_worker_open(parent.get(), &share->worker) : -ENOMEM;
		if (error_) {
			delete share;
			return;
		}
		share->parent = detail::join(parent.share_);
		handle_ = share->worker;
		share_ = share;
	}

	/* lfb_worker_close(); -EBUSY while it has pins or guarded streams. */
	__attribute__((warn_unused_result)) int close() noexcept
	{
		if (!handle_)
			return 0;
		int result = share_->users > 1 ? -EBUSY : lfb_worker_close(handle_);
		if (!result) {
			detail::worker_share *share = forget();

			detail::leave(share->parent);
			detail::free_share(share);
		}
		return result;
	}

	/* lfb_worker_stats(); all zeros if it is empty, or in a forked child. */
	lfb_stats stats() const noexcept
	{
		lfb_stats result = {};

		if (handle_)
			lfb_worker_stats(handle_, &result);
		return result;
	}

	/* lfb_pool_resize(), of this worker's pool. */
	__attribute__((warn_unused_result)) int resize_pool(size_t size_bytes) noexcept
	{
		return handle_ ? lfb_pool_resize(handle_, size_bytes) : error_;
	}

private:
	friend class file;
	friend class stream;
	friend class pin;
	friend class detached_pin;
};

class file : public detail::guard<lfb_file, detail::pool_share>
{
public:
	file() = default;

	/* lfb_file_open(). The file does not depend on @user afterwards. */
	file(worker &user, const char *path, unsigned flags = 0) noexcept
	{
		lfb_file *opened = nullptr;

		error_ = user ? lfb_file_open(user.get(), path, flags, &opened) : user.error();
		if (error_)
			return;
		handle_ = opened;
		share_ = detail::join(user.share_->parent);
	}

	/* lfb_file_close(), through any worker of the pool. */
	__attribute__((warn_unused_result)) int close(worker &user) noexcept
	{
		return end(user, lfb_file_close);
	}

	/* lfb_file_abandon(), likewise. */
	__attribute__((warn_unused_result)) int abandon(worker &user) noexcept
	{
		return end(user, lfb_file_abandon);
	}

private:
	int end(worker &user, int (*call)(lfb_worker *, lfb_file *)) noexcept
	{
		if (!handle_)
			return 0;
		int result = user ? call(user.get(), handle_) : user.error();
		if (!result)
			detail::leave(forget());
		return result;
	}
};

class stream : public detail::guard<lfb_stream, detail::worker_share>
{
public:
	stream() = default;

	/* lfb_stream_open() */
	stream(worker &user, const file &source, const lfb_stream_options &options) noexcept
	{
		lfb_stream *opened = nullptr;

		error_ = user ? source.error() : user.error();
		if (!error_)
			error_ = lfb_stream_open(user.get(), source.get(), &options, &opened);
		if (error_)
			return;
		handle_ = opened;
		share_ = user.share_;
		share_->users++;
		worker_ = user.get();
	}
	stream(worker &, const file &&, const lfb_stream_options &) = delete;

	/* lfb_stream_close(), which cannot fail. */
	void close() noexcept
	{
		*this = stream();
	}

private:
	friend class pin;

	lfb_worker *worker_ = nullptr; /* Saves each pin a step through the share. */
};

/*
 * A pin is an lfb_page and its worker. As in C, nothing checks that the worker, file or stream
 * given to it is open, and only a pin that holds a page may be dirtied or latched.
 */
class pin
{
public:
	pin() noexcept
	{
		empty(-EBADF);
	}

	/* lfb_pin(). Like it, this and the unpins are inlined, however long the compiler thinks
	 * them. */
	__attribute__((always_inline))
	pin(worker &user, const file &source, uint64_t page_no, lfb_latch latch) noexcept
	{
		settle(user.handle_, lfb_pin(user.get(), source.get(), page_no, latch, &page_));
	}

	/* lfb_pin_with() */
	pin(worker &user, const file &source, uint64_t page_no, lfb_latch latch,
	    unsigned flags) noexcept
	{
		settle(user.handle_,
		       lfb_pin_with(user.get(), source.get(), page_no, latch, flags, &page_));
	}
	pin(worker &, const file &&, uint64_t, lfb_latch, unsigned = 0) = delete;

	/* lfb_view_pin() */
	pin(worker &user, const lfb_view &view, lfb_latch latch) noexcept
	{
		settle(user.handle_, lfb_view_pin(user.get(), &view, latch, &page_));
	}

	/* lfb_stream_next(): error() is -ENODATA after the last page. */
	explicit pin(stream &source, uint64_t *page_no = nullptr) noexcept
	{
		settle(source.worker_, lfb_stream_next(source.get(), &page_, page_no));
	}

	/* lfb_attach(). If that fails, @source keeps its page. */
	inline pin(worker &user, detached_pin &&source) noexcept;

	pin(pin &&other) noexcept : page_(other.page_), worker_(other.worker_)
	{
		other.empty(-EBADF);
	}

	/* The new page is held before the old one is let go, as latch coupling needs. */
	__attribute__((always_inline)) pin &operator=(pin &&other) noexcept
	{
		pin taken(std::move(other));

		std::swap(page_, taken.page_);
		std::swap(worker_, taken.worker_);
		return *this;
	}

	/* An unpin fails only for a slip that a guard rules out, or in a forked child. */
	__attribute__((always_inline)) ~pin()
	{
		if (__builtin_expect(worker_ != nullptr, 1))
			lfb_unpin(worker_, &page_);
	}

	explicit operator bool() const noexcept
	{
		return worker_ != nullptr;
	}

	int error() const noexcept
	{
		if (*this)
			return 0;
		int result = static_cast<int>(page_.private_holder);

		assume(result != 0);
		return result;
	}

	/* Null if it is empty. */
	void *data() const noexcept
	{
		return page_.data;
	}

	/* lfb_page_file() */
	const lfb_file *page_file() const noexcept
	{
		return lfb_page_file(&page_);
	}

	/* lfb_page_number() */
	uint64_t page_number() const noexcept
	{
		return lfb_page_number(&page_);
	}

	/* lfb_page_side() */
	void *side() const noexcept
	{
		return lfb_page_side(worker_, &page_);
	}

	int mark_dirty(uint64_t lsn = 0) noexcept
	{
		return still_held(lfb_mark_dirty(worker_, &page_, lsn));
	}

	__attribute__((warn_unused_result)) int relatch(lfb_latch latch) noexcept
	{
		return still_held(lfb_relatch(worker_, &page_, latch));
	}

	__attribute__((warn_unused_result)) int try_relatch(lfb_latch latch) noexcept
	{
		return still_held(lfb_try_relatch(worker_, &page_, latch));
	}

	__attribute__((warn_unused_result)) int latch_for_cleanup() noexcept
	{
		return still_held(lfb_latch_for_cleanup(worker_, &page_));
	}

	/* lfb_unpin(). The guard is empty afterwards, whatever the result. */
	__attribute__((always_inline)) int close() noexcept
	{
		int result = *this ? lfb_unpin(worker_, &page_) : 0;

		empty(-EBADF);
		return result;
	}

private:
	friend class detached_pin;

	/* What the compiler cannot see through a C call, and would test again. */
	static void assume(bool fact) noexcept
	{
		if (!fact)
			__builtin_unreachable();
	}

	int still_held(int result) const noexcept
	{
		assume(worker_ != nullptr);
		return result;
	}

	/* By reference, so that no register has to keep the worker across the call. */
	void settle(lfb_worker *const &user, int result) noexcept
	{
		if (result)
			return empty(result);
		worker_ = user;
		still_held(0);
	}

	void empty(int reason) noexcept
	{
		worker_ = nullptr;
		page_ = lfb_page();
		page_.private_holder = static_cast<uintptr_t>(reason);
	}

	lfb_page page_; /* While empty, it keeps the error. */
	lfb_worker *worker_;
};

/* A pin between two workers. It may move to another thread, and become a pin there or die. */
class detached_pin
{
public:
	detached_pin() = default;

	/* lfb_detach() of one of @user's pins. If that fails, @source keeps its page. */
	detached_pin(worker &user, pin &&source) noexcept
	{
		error_ = user ? source.error() : user.error();
		if (!error_)
			error_ = lfb_detach(user.get(), &source.page_);
		if (error_)
			return;
		page_ = source.page_;
		share_ = detail::join(user.share_->parent);
		source.empty(-EBADF);
	}

	detached_pin(detached_pin &&other) noexcept
	{
		swap(other);
	}

	detached_pin &operator=(detached_pin &&other) noexcept
	{
		detached_pin taken(std::move(other));

		swap(taken);
		return *this;
	}

	/* It unpins with a new worker, as a file closes. */
	~detached_pin()
	{
		if (!share_)
			return;
		lfb_worker *closer;
		int result = lfb_worker_open(share_->pool, &closer);

		if (result) {
			detail::report(*share_,
				       { result, "cannot unpin a page: no worker could be opened",
					 nullptr, nullptr });
		} else {
			if (lfb_attach(closer, &page_) == 0)
				lfb_unpin(closer, &page_);
			lfb_worker_close(closer);
		}
		detail::leave(share_);
	}

	explicit operator bool() const noexcept
	{
		return share_ != nullptr;
	}

	int error() const noexcept
	{
		return error_;
	}

private:
	friend class pin;

	void swap(detached_pin &other) noexcept
	{
		std::swap(page_, other.page_);
		std::swap(share_, other.share_);
		std::swap(error_, other.error_);
	}

	lfb_page page_ = {};
	detail::pool_share *share_ = nullptr;
	int error_ = -EBADF;
};

inline pin::pin(worker &user, detached_pin &&source) noexcept : page_(source.page_)
{
	int result = user ? source.error() : user.error();

	settle(user.handle_, result ? result : lfb_attach(user.get(), &page_));
	if (!worker_)
		return;
	detail::leave(source.share_);
	source.share_ = nullptr;
	source.error_ = -EBADF;
}

} // namespace lfb

#endif
