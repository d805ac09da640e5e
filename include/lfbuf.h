/*
 * lfbuf.h - A lock-free buffer manager. This header is the API manual.
 *
 * Read this first:
 *
 * - Calls return 0 or a negative errno, and never print or exit. After a
 *   failure, lfb_last_error() names the file, the page and the cause.
 *   A latch or a flag that does not exist gives -EINVAL, and so does a file or a
 *   view of another pool than the worker's.
 * - One thread at a time uses a worker. Pools and files are shared by all.
 * - A pin keeps a page in memory. Only a latch keeps writers out.
 * - Latches are not re-entrant, and the pool detects no deadlock between
 *   pages: take them in an order. Hold none across a checkpoint, a close or a
 *   truncate.
 * - A data file is your pages and nothing else: page N lies at N * page_size.
 *   A crash can tear a page that was being written. A pool that has flush_log()
 *   keeps copies in a spare file, and the next open repairs it; see docs/recovery.md.
 * - Zero every options struct before you fill it. Zero always means the
 *   default, and structs may grow: the promise is source compatibility.
 * - In a child of fork() an inherited pool is empty and writes nothing. Its calls
 *   give -ECHILD, its views are invalid, and its pinned pages read as zeros.
 * - No call is a cancellation point: pthread_cancel() acts after it returns.
 * - Compile against the header of the library that you link: the commonest hits
 *   are inlined, unless you define LFB_NO_INLINE. Every call is also a plain
 *   function, for other languages.
 *
 * Each call states its progress guarantee:
 *
 *   Wait-free  Finishes in a bounded number of steps.
 *   Lock-free  Takes no lock and allocates nothing. A thread frozen anywhere
 *              delays it only by holding, awaiting, reading or writing the same
 *              page, or by owning the last frame to be had.
 *   Blocking   May take a mutex or allocate, but never stops lock-free calls
 *              on other pages, nor any call on another file.
 *
 * docs/waiting.md says what each blocking call costs.
 */
#ifndef LFBUF_H
#define LFBUF_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <sys/uio.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct lfb_pool lfb_pool;
typedef struct lfb_worker lfb_worker;
typedef struct lfb_file lfb_file;
typedef struct lfb_stream lfb_stream;
typedef struct lfb_storage lfb_storage;
struct lfb_policy;

/* ---- The version ------------------------------------------------------- */

/* The build reads these three, so they are the release's version everywhere. */
#define LFB_VERSION_MAJOR 0
#define LFB_VERSION_MINOR 1
#define LFB_VERSION_PATCH 0
#define LFB_VERSION_NUMBER                                                                         \
	(LFB_VERSION_MAJOR * 1000000 + LFB_VERSION_MINOR * 1000 + LFB_VERSION_PATCH)

/*
 * The library's LFB_VERSION_NUMBER. Structs may grow in any release, so a binding that copies
 * their layout must refuse every number but the one it was written for. Wait-free.
 */
int lfb_version_number(void);

/* ---- Pools and workers ------------------------------------------------- */

typedef struct {
	/* Page memory: size_bytes / page_size frames, all usable; at least 16. */
	size_t size_bytes;
	/* A power of two, 512 B to 1 MiB; 8192 by default. */
	size_t page_size;

	/*
	 * The hooks return 0 or a negative errno. They run on any thread,
	 * concurrently, and may call nothing here but lfb_file_path() and
	 * lfb_log_durable(). A hook that a miss causes runs under whatever latches
	 * the missing thread holds, so it must not wait for a latch holder.
	 *
	 * flush_log() makes the log durable up to @lsn. No page is written until it
	 * has succeeded for that page's LSN. The pages about to be written are held
	 * as if by LFB_SHARED, and @lsn may be that of a later one. After a failure they stay
	 * dirty and it is tried again.
	 */
	int (*flush_log)(void *hook_arg, uint64_t lsn);
	void *hook_arg;
	/*
	 * Judges a page just read, which no other thread can see yet. On failure the
	 * page is not served and the pin returns that error. A page that was added by
	 * lfb_file_extend() and never written arrives as zeros.
	 */
	int (*verify_page)(void *hook_arg, const lfb_file *file, uint64_t page_no,
			   const void *data);
	/*
	 * Edits a private copy of a page, which is then written in its place. The
	 * original is held as if by LFB_SHARED, and stays dirty on failure.
	 */
	int (*stamp_page)(void *hook_arg, const lfb_file *file, uint64_t page_no, void *copy);

	/*
	 * "adaptive", the default; "clock" or "fifo"; or "lru" or "lru2", which take a
	 * mutex on every pin and so are never lock-free.
	 */
	const char *policy;
	/*
	 * Up to 256, with at least 4 frames each. By default one for every eight CPUs, as far as
	 * each gets 1,024 frames; and one a NUMA node at least, if each gets as many.
	 */
	unsigned partitions;
	/*
	 * Fixed water marks for each partition's freelist, in frames: low_mark <=
	 * high_mark <= half a partition. By default they adapt. If only high_mark is
	 * given, low_mark is half of it; low_mark alone is refused.
	 */
	unsigned low_mark, high_mark;
	/* Start no reclaimers or writers: workers find and clean their own victims. */
	bool no_background_threads;
	/* Spare a dirty victim for a while, and longer if its log is not yet durable. */
	bool prefer_clean;
	/* Sync nothing but a repair. A crash of the machine can lose what a checkpoint wrote. */
	bool skip_sync;
	/*
	 * Use preadv() and pwritev() alone, as where io_uring is forbidden. Otherwise a worker
	 * that uses io_uring has one thread that submits for it, even with
	 * no_background_threads, so that your own blocking calls never get EINTR.
	 */
	bool no_io_uring;

	/* Your own I/O in place of the file system's. It must outlive the pool. */
	const lfb_storage *storage;
	void *storage_arg;

	/* If given, receives the reason when lfb_pool_open() fails. */
	char *error;
	size_t error_size;

	/*
	 * How many threads may write a partition's scattered victims at once: up to 256,
	 * and 16 by default. They start only when writes sleep and io_uring cannot overlap
	 * them, when pages are written twice, or when writes outrun the reclaimer on a large
	 * machine. With 1 none starts, and the reclaimer always writes alone.
	 */
	unsigned max_writers;

	/* Your own, in place of a named one: see lfbuf_policy.h. It must outlive the pool. */
	const struct lfb_policy *custom_policy;
	void *policy_arg;

	/*
	 * A new or empty file, in which to record the pool's requests for `lfb-bench replay`; see
	 * docs/recording.md. One more thread writes it. Records wait for that in a buffer, of 64
	 * MiB by default. When it is full they are dropped and counted, and no pin waits.
	 */
	const char *trace_path;
	size_t trace_buffer_bytes;

	/*
	 * With flush_log(), pages go first to a spare file, PATH.lfb-spare, so that a torn one can
	 * be repaired. Set this if your log has page images, or your disk cannot tear. skip_sync
	 * implies it.
	 */
	bool no_double_write;

	/* How far lfb_pool_resize() may grow the pool; size_bytes by default. */
	size_t max_size_bytes;

	/*
	 * A hook, as above, that undoes stamp_page() in a page just read: to decrypt it, say. It
	 * runs after verify_page(), which thus sees the bytes as stored, and fails as that does. It
	 * too gets the zeros of a page that was never written, and should leave them.
	 */
	int (*decode_page)(void *hook_arg, const lfb_file *file, uint64_t page_no, void *data);

	/* Bytes of your own beside each frame, up to 4096: see lfb_page_side(). */
	size_t side_bytes;
	/*
	 * A hook like the others, called once for each load of a page that succeeded, when that
	 * page has left the pool for any reason. No one else has @side now; it is NULL without
	 * side_bytes. After an eviction the page may already be back, with other side data. A call
	 * that drops pages, or closes their file, returns only after their hooks have.
	 */
	void (*page_left)(void *hook_arg, const lfb_file *file, uint64_t page_no, void *side);

	/* Count read_ns and write_ns in lfb_stats. Each read or write then reads the clock twice.
	 */
	bool time_io;
} lfb_pool_options;

/**
 * lfb_pool_open() - Map a pool and start its reclaimers.
 *
 * Memory is touched only as pages arrive.
 *
 * Progress: Blocking.
 * Return: 0, -EINVAL for a bad option, -ENOMEM, -EAGAIN if no thread starts, the error of a
 * custom policy's open(), or for trace_path one of open(2), or -EEXIST if it is not empty.
 */
int lfb_pool_open(const lfb_pool_options *options, lfb_pool **out);

/**
 * lfb_pool_close() - Write and sync every file, then free the pool.
 *
 * No other thread may be using the pool. Its remaining files, workers and
 * streams go with it. On failure they all stay open, and lfb_last_error() of any
 * worker gives the reason.
 *
 * Progress: Blocking.
 * Return: 0, -EBUSY while a page is pinned, or as lfb_checkpoint().
 */
int lfb_pool_close(lfb_pool *pool);

/**
 * lfb_pool_resize() - Grow or shrink the pool to @size_bytes, while it is in use.
 *
 * A shrink writes and evicts pages, waits out brief pins, and gives their memory back to the
 * system. No hit waits for it. On return, lfb_stats.frames is exact. See docs/resizing.md.
 *
 * Progress: Blocking; costs the frames that come or go.
 * Return: 0, or with the size unchanged:
 *   -EINVAL  It is above max_size_bytes, or too few frames.
 *   -EBUSY   More pages than would fit stay pinned, or in idle streams, for a second.
 *   -ENOMEM, or the error of a page that cannot be written, if too many cannot.
 */
int lfb_pool_resize(lfb_worker *worker, size_t size_bytes);

/**
 * lfb_worker_open() - Make a context for one thread at a time; it may migrate.
 *
 * Progress: Blocking.
 * Return: 0 or -ENOMEM.
 */
int lfb_worker_open(lfb_pool *pool, lfb_worker **out);

/**
 * lfb_worker_close() - Close a worker and its streams.
 *
 * Progress: Blocking; waits for the reads that its asynchronous pins have in flight.
 * Return: 0, or -EBUSY with nothing closed if it holds a pin.
 */
int lfb_worker_close(lfb_worker *worker);

/* Why this worker's last failed call failed; good until its next call. Wait-free. */
const char *lfb_last_error(const lfb_worker *worker);

/* How many pins this worker holds. Wait-free. */
size_t lfb_worker_pins(const lfb_worker *worker);

/**
 * lfb_set_kernel_readahead() - Choose how the kernel reads ahead for this worker.
 * @enabled: True, the default, leaves it to the kernel. False advises that bulk
 *           reads are sequential and all others random.
 *
 * Other workers are unaffected. Each kind of advice costs a file one more
 * descriptor, opened at its first use.
 *
 * Progress: Wait-free.
 */
void lfb_set_kernel_readahead(lfb_worker *worker, bool enabled);

/* ---- Files ------------------------------------------------------------- */

enum {
	LFB_CREATE = 1 << 0,	 /* Create the file if it is missing. */
	LFB_CREATE_NEW = 1 << 1, /* Likewise, but refuse one that exists and is not empty. */
	LFB_READ_ONLY = 1 << 2,
	LFB_DIRECT = 1 << 3,  /* Bypass the kernel's cache. */
	LFB_NO_LOCK = 1 << 4, /* Take no lock and heed none: you keep other writers out. */
	/*
	 * The path names a folder, and the file is new and has no name. It is never synced, written
	 * twice or made to wait for the log, and checkpoints pass it by. It reserves no disk, and
	 * gives back what is discarded, which then holds nothing of use. A discard or a truncate
	 * drops its pages even if the storage fails. Its close writes nothing.
	 */
	LFB_TEMPORARY = 1 << 5,
};

/**
 * lfb_file_open() - Open a data file for all workers.
 * @flags: 0 for read-write, or the flags above.
 *
 * Opens of one file, by any path, share its pages; each needs one close. The first
 * read-write open, or until then the first open, decides LFB_DIRECT for all. An
 * empty file's directory is synced.
 *
 * The file is locked: read-only opens share it with other pools and processes, and
 * a read-write one keeps them all out. Your own fcntl() locks on its pages last
 * until its last close.
 *
 * A partial last page counts as a page: it reads with zeros after the file's end,
 * and is written whole. A new file has mode 0644, less the umask.
 *
 * Progress: Blocking; waits half a second for another process's lock.
 * Return: 0, an error of open(2) such as -ENOENT or -EISDIR, or:
 *   -EBUSY   Another pool or process has the file, or it is open under a second
 *            identity on overlayfs, or it has changed under a read-only open.
 *   -EEXIST  LFB_CREATE_NEW, and the file is not empty.
 *   -EINVAL  Bad flags, not a regular file, or LFB_DIRECT cannot work here.
 */
int lfb_file_open(lfb_worker *worker, const char *path, unsigned flags, lfb_file **out);

/**
 * lfb_file_close() - Write and sync a file, and undo one open.
 *
 * The last close frees the file, so no other call on it may be under way. It waits
 * for the reads that asynchronous pins have in flight, and calls off the rest.
 *
 * Progress: Blocking.
 * Return: 0, or with the file still open: -EBUSY if this is the last open and
 * the file has pins or streams; or as lfb_checkpoint().
 */
int lfb_file_close(lfb_worker *worker, lfb_file *file);

/**
 * lfb_file_abandon() - Undo one open, writing nothing.
 *
 * The last read-write open drops the file's dirty pages and its share of the
 * recovery LSN. This is the way out after a loss, such as a failed sync: reads then
 * give what the disk holds, and you recover the file from your log.
 *
 * Progress: Blocking.
 * Return: 0, or -EBUSY as lfb_file_close() or if a page to be dropped is pinned.
 */
int lfb_file_abandon(lfb_worker *worker, lfb_file *file);

/* The length in pages, cached: no system call. Wait-free. */
uint64_t lfb_file_pages(const lfb_file *file);

/* The path of the file's first open. Wait-free. */
const char *lfb_file_path(const lfb_file *file);

/* What probes and policies call the file. It gets another if closed and reopened. Wait-free. */
uint64_t lfb_file_id(const lfb_file *file);

/**
 * lfb_file_extend() - Append @count zeroed pages and reserve their disk space.
 * @first_page: Receives the first one's number; concurrent calls never overlap.
 *
 * Progress: Blocking; latches may be held.
 * Return: 0, or with the length unchanged: -ENOSPC, -EFBIG, -EROFS, an I/O error,
 * or -ENOENT if the file was removed.
 */
int lfb_file_extend(lfb_worker *worker, lfb_file *file, uint64_t count, uint64_t *first_page);

/**
 * lfb_file_truncate() - Shorten a file to @pages, dropping the rest unwritten.
 *
 * If they crowd the pool, some are first evicted, so that other files have frames meanwhile.
 *
 * Progress: Blocking; waits for the pool's own I/O on those pages.
 * Return: 0, or with nothing dropped:
 *   -EBUSY   One of those pages is pinned.
 *   -EINVAL  The file is shorter than @pages.
 *   -EROFS, or an I/O error.
 */
int lfb_file_truncate(lfb_worker *worker, lfb_file *file, uint64_t pages);

/**
 * lfb_file_discard() - Drop up to @count pages from the pool, unwritten.
 *
 * The file is untouched, so later pins see what was last written. Pages past the
 * end are ignored.
 *
 * Progress: Blocking; waits for the pool's own I/O on those pages.
 * Return: 0, or with nothing dropped: -EBUSY if one is pinned, or -EROFS if one
 * is dirty and @file is a read-only open.
 */
int lfb_file_discard(lfb_worker *worker, lfb_file *file, uint64_t first_page, uint64_t count);

/**
 * lfb_file_remove() - Delete a file and drop its pages unwritten.
 *
 * Removing a missing file succeeds. If the file is open, it is left with no pages
 * and cannot grow, and still needs its closes. A file that has another name keeps
 * its pages. Some may first be evicted, as by lfb_file_truncate().
 *
 * Progress: Blocking; waits for the pool's own I/O on the file.
 * Return: 0, -EBUSY if a page is pinned or another pool or process has the file,
 * -ENOTSUP if the storage cannot remove, an error of unlink(2), or, with the file
 * gone, one of syncing its directory.
 */
int lfb_file_remove(lfb_worker *worker, const char *path);

/* ---- Pins and latches -------------------------------------------------- */

typedef enum { LFB_UNLATCHED, LFB_SHARED, LFB_EXCLUSIVE } lfb_latch;

/*
 * A pin. It may be moved, after which only the new copy stands for it. Every call that takes one
 * gives -EINVAL, and does nothing, if it has been unpinned or comes through another worker than
 * the one that took it, or last attached it.
 */
typedef struct {
	void *data; /* Aligned to the page size, or to 4096 if that is less. */
	struct lfb_frame *private_frame;
	uintptr_t private_holder;
	const lfb_file *private_file;
} lfb_page;

/**
 * lfb_pin() - Keep a page in memory until lfb_unpin().
 * @latch: The latch to take with the pin. A waiting writer holds off new readers.
 * @out:   Receives the pin; untouched on failure.
 *
 * Those who wait long for a latch get it in order of arrival. An LFB_SHARED pin of
 * a page that is often read and seldom written writes no shared cache line.
 *
 * Progress: Lock-free.
 * Return: 0, or with no pin held:
 *   -ERANGE     @page_no is past the end of @file.
 *   -ENOBUFS    Callers hold every frame, by pins or in idle streams; unpin
 *               something and retry.
 *   -EROFS      LFB_EXCLUSIVE on a read-only file.
 *   -EOVERFLOW  The page has 262,143 pins or 16,383 shared latches already.
 *   -EIO        The read failed, and a later call tries again; or the file was
 *               cut or failed a sync (see lfb_checkpoint()).
 *   Any other error of the read or of its hooks; or that of a write, if no
 *   frame could be had without it.
 */
int lfb_pin(lfb_worker *worker, lfb_file *file, uint64_t page_no, lfb_latch latch, lfb_page *out);

enum {
	/* Give -EAGAIN rather than wait for the latch, or for another thread's I/O on this page. */
	LFB_PIN_TRY = 1 << 0,
	/* Give -ENOENT rather than read the page, or wait for another thread's read. */
	LFB_PIN_RESIDENT = 1 << 1,
	/* Read nothing: the page comes zeroed and dirty. Needs LFB_EXCLUSIVE. */
	LFB_PIN_OVERWRITE = 1 << 2,
	/*
	 * Recycle a small ring of frames that belongs to the worker, and do not count
	 * as a use, so that a scan or a bulk load leaves the hot set alone. The write
	 * ring cleans its own frames in merged writes. The read ring leaves a changed page
	 * to the pool, rather than force the log.
	 */
	LFB_PIN_BULK_READ = 1 << 3,
	LFB_PIN_BULK_WRITE = 1 << 4,
	/*
	 * Give -EINPROGRESS rather than wait for a read, a frame or a write-back. Threads of the
	 * pool's own do that, and the same call, made again, gives the page or the error. You need
	 * never make it: nothing is held for you. It still waits for a latch, unless you add
	 * LFB_PIN_TRY, the only flag that goes with it. A worker's first such miss blocks, and may
	 * fail, as lfb_worker_eventfd() does. See docs/event-loops.md.
	 */
	LFB_PIN_ASYNC = 1 << 5,
};

/* lfb_pin() with the flags above; -EINVAL if they conflict. Lock-free. */
int lfb_pin_with(lfb_worker *worker, lfb_file *file, uint64_t page_no, lfb_latch latch,
		 unsigned flags, lfb_page *out);

/**
 * lfb_worker_eventfd() - Get the descriptor that says when to repeat LFB_PIN_ASYNC pins.
 * @out: Receives a non-blocking eventfd, which the worker owns and closes.
 *
 * After any pin of this worker has given -EINPROGRESS, it becomes readable. Read it
 * first, and then repeat every pin that you still want.
 *
 * Progress: Blocking the first time, when it starts the worker's threads; then wait-free.
 * Return: 0, -ENOMEM, -EMFILE, or -EAGAIN if no thread starts.
 */
int lfb_worker_eventfd(lfb_worker *worker, int *out);

/**
 * lfb_mark_dirty() - Have a page written back. Needs LFB_EXCLUSIVE.
 * @lsn: The change's place in the log, or 0 if it is not logged. The highest must
 *       be durable before the write; the lowest holds back the recovery LSN.
 *
 * Progress: Wait-free.
 * Return: 0, or -EINVAL without that latch. The next checkpoint or close then gives
 * -EINVAL too, since it cannot save the change.
 */
int lfb_mark_dirty(lfb_worker *worker, lfb_page *page, uint64_t lsn);

/* Releases the pin and its latch. Returns 0 or -EINVAL. Lock-free. */
int lfb_unpin(lfb_worker *worker, lfb_page *page);

/**
 * lfb_relatch() - Take, upgrade, downgrade or release a pinned page's latch.
 *
 * No writer gets in during an upgrade or a downgrade.
 *
 * Progress: Lock-free.
 * Return: 0, or with the old latch still held:
 *   -EDEADLK  Another holder is upgrading and waits for you: release the latch.
 *   -EROFS, -EOVERFLOW  As lfb_pin().
 */
int lfb_relatch(lfb_worker *worker, lfb_page *page, lfb_latch latch);

/* lfb_relatch() that gives -EAGAIN rather than wait, even for a write-back. */
int lfb_try_relatch(lfb_worker *worker, lfb_page *page, lfb_latch latch);

/**
 * lfb_latch_for_cleanup() - Wait to be a page's only pin, then hold LFB_EXCLUSIVE.
 * @page: Pinned LFB_UNLATCHED. New pins are not held off while it waits.
 *
 * Progress: Waits for this page's other pins.
 * Return: 0, -EDEADLK if another pin waits for the same, -EINVAL if @page is
 * latched, or -EROFS.
 */
int lfb_latch_for_cleanup(lfb_worker *worker, lfb_page *page);

/**
 * lfb_detach() - Take a pin from its worker, so that any other can lfb_attach() it.
 *
 * The page stays pinned and latched, and the worker may be used or closed meanwhile. Pass @page
 * between threads as you would any plain struct: under a lock, or by a release and an acquire.
 *
 * Progress: Lock-free.
 * Return: 0 or -EINVAL.
 */
int lfb_detach(lfb_worker *worker, lfb_page *page);

/* Makes a detached pin @worker's. Returns 0, or -EINVAL for any other handle. Lock-free. */
int lfb_attach(lfb_worker *worker, lfb_page *page);

/* The open that a pin was taken through; NULL once it is unpinned. Wait-free. */
const lfb_file *lfb_page_file(const lfb_page *page);

/* A pin's page number; UINT64_MAX once it is unpinned. Wait-free. */
uint64_t lfb_page_number(const lfb_page *page);

/**
 * lfb_page_side() - The side_bytes that go with a pinned page, for what you derive from it.
 *
 * They are zero when the page is loaded, are never written to its file, and last until
 * page_left(). Guard them with the page's latch, or with atomics. They are aligned for any type of
 * their size, and to 8 at least.
 *
 * Progress: Wait-free.
 * Return: NULL if the pool has none, or if @worker does not hold this pin.
 */
void *lfb_page_side(const lfb_worker *worker, const lfb_page *page);

/* ---- Optimistic views -------------------------------------------------- */

/* A look at a page that holds nothing and needs no release. */
typedef struct {
	const void *data;
	struct lfb_frame *private_frame;
	uint64_t private_version;
	const lfb_file *private_file;
	size_t private_size;
} lfb_view;

/**
 * lfb_view_begin() - Look at a page without pinning it; a miss loads it.
 *
 * Until validated, a view may show any bytes, so bounds-check what it gives. Its
 * memory stays readable while the pool lives. It counts as a use of the page.
 * This call may itself pin the page until it returns.
 *
 * Progress: Lock-free; waits while the page is latched LFB_EXCLUSIVE.
 * Return: As lfb_pin().
 */
int lfb_view_begin(lfb_worker *worker, lfb_file *file, uint64_t page_no, lfb_view *out);

/* True if what was read since lfb_view_begin() is consistent and current. Wait-free. */
bool lfb_view_valid(const lfb_view *view);

/**
 * lfb_view_copy() - Copy bytes out of a view, then validate it.
 *
 * Reading through view->data races with writers by design, and ThreadSanitizer
 * says so. This call is clean under it.
 *
 * Progress: Wait-free.
 * Return: As lfb_view_valid(); false, with nothing copied, if the range leaves the page.
 */
bool lfb_view_copy(const lfb_view *view, size_t offset, void *to, size_t size);

/**
 * lfb_view_pin() - Turn a view into a pin, if the page has not changed since.
 *
 * Progress: Lock-free.
 * Return: 0, -ESTALE if the view is no longer valid, -EROFS or -EOVERFLOW.
 */
int lfb_view_pin(lfb_worker *worker, const lfb_view *view, lfb_latch latch, lfb_page *out);

/* ---- Reading ahead ----------------------------------------------------- */

typedef struct {
	/* The pages to read: this range, unless next_page is given. */
	uint64_t first_page, page_count;
	/* Names the next page, well ahead of its turn, or returns false at the end. */
	bool (*next_page)(void *arg, uint64_t *page_no);
	void *arg;
	lfb_latch latch;
	/* 0, LFB_PIN_BULK_READ or LFB_PIN_BULK_WRITE. */
	unsigned flags;
	/* Reads in flight, each of up to 32 neighbouring pages: 32 by default, 256 at most. */
	unsigned depth;
	/*
	 * Let lfb_stream_open() call next_page, and so start to read, as it does for a range. Where
	 * io_uring cannot take those reads, the open waits for them.
	 */
	bool start_at_open;
} lfb_stream_options;

/**
 * lfb_stream_open() - Start reading a sequence of pages ahead of need.
 *
 * The stream belongs to @worker. No other thread ever waits for its reads. Streams
 * share an eighth of the frames equally, for pages that are spared until their turn.
 * Reads and write-back in flight hold at most a quarter.
 *
 * Progress: Blocking.
 * Return: 0, -EINVAL, -EROFS or -ENOMEM.
 */
int lfb_stream_open(lfb_worker *worker, lfb_file *file, const lfb_stream_options *options,
		    lfb_stream **out);

/**
 * lfb_stream_next() - Pin the stream's next page.
 * @page_no: If not NULL, receives its number, also when the pin fails.
 *
 * Progress: Lock-free.
 * Return: 0, -ENODATA after the last page, or as lfb_pin(); the next call then
 * tries the same page again.
 */
int lfb_stream_next(lfb_stream *stream, lfb_page *out, uint64_t *page_no);

/* Waits for its reads and frees it. Pins that it gave stay good. Blocking. */
void lfb_stream_close(lfb_stream *stream);

/**
 * lfb_prefetch() - Load a list of pages with many reads in flight, and wait.
 *
 * They are not pinned, so keep the list to a small share of the pool.
 *
 * Progress: Blocking.
 * Return: 0, -ENOMEM, or as lfb_pin() for the first page that fails.
 */
int lfb_prefetch(lfb_worker *worker, lfb_file *file, const uint64_t *pages, size_t count);

/* ---- Durability -------------------------------------------------------- */

/**
 * lfb_checkpoint() - Make durable all that was dirty before the call.
 *
 * Pages go out in file order, neighbours in one write, each at most once. After a
 * failure the other pages and files are still written and synced.
 *
 * A file counts as unsynced from its first read-write open, since an earlier process
 * may have died with writes that only the kernel has.
 *
 * A file has a loss if its sync fails, if someone else cuts it (-EIO), or if another
 * file takes its last name (-ESTALE). Until lfb_file_abandon(), every checkpoint and
 * close of it fails, and the recovery LSN stays. After the first two, misses fail too.
 *
 * Progress: Blocking; costs what is dirty. Any number may run at once.
 * Return: 0, a file's loss, or one of these, after which the call can be retried:
 *   -EAGAIN   With no flush_log(), a page is ahead of lfb_log_durable().
 *   -ECANCELED  Its progress() said so.
 *   -EDEADLK  A dirty page is latched while this worker, or one that was told to
 *             close, holds an exclusive latch.
 *   -EINVAL   An lfb_mark_dirty() was refused, and no checkpoint has said so yet.
 *   The last error of a hook or a write. The page that failed stays dirty.
 */
int lfb_checkpoint(lfb_worker *worker);

typedef struct {
	lfb_file *file;		/* Only this file. */
	uint64_t pages_per_sec; /* Write no faster, until an unpaced checkpoint covers its files. */
	bool write_only;	/* Leave the sync to a later checkpoint. */
	/*
	 * Told how many of the listed pages are done: between batches, with no page held, and ten
	 * times a second while pacing. Returning false cancels the checkpoint, and its sync.
	 * It runs on your thread, and must not use the checkpoint's worker.
	 */
	bool (*progress)(void *arg, uint64_t pages_done, uint64_t pages_listed);
	void *arg;
	/*
	 * Only the pages that have a logged change below this LSN, and only the files that such a
	 * change is unsynced in, or that have had no sync since their open. lfb_recovery_lsn() then
	 * reaches it.
	 */
	uint64_t below_lsn;
} lfb_checkpoint_options;

/* lfb_checkpoint() with the options above. */
int lfb_checkpoint_with(lfb_worker *worker, const lfb_checkpoint_options *options);

/**
 * lfb_recovery_lsn() - The lowest LSN given to lfb_mark_dirty() that a crash now could lose.
 *
 * It counts dirty pages, and pages written but not yet synced. docs/recovery.md says
 * where a log may be cut.
 *
 * Progress: Blocking; costs what is dirty.
 * Return: That LSN, or 0 if none is at risk; 1 in a child of fork().
 */
uint64_t lfb_recovery_lsn(lfb_pool *pool);

/*
 * Says that the log is durable up to @lsn, which spares calls of flush_log(). Without that hook,
 * from the first call on, a page with a higher LSN stays dirty. Lock-free.
 */
void lfb_log_durable(lfb_pool *pool, uint64_t lsn);

/**
 * lfb_write_error() - Ask whether write-back is failing, in any thread.
 *
 * A page's error is forgotten once it is written or dropped.
 *
 * Progress: Blocking; costs what is dirty.
 * Return: 0, or the error of a dirty page whose last write-back failed.
 */
int lfb_write_error(lfb_worker *worker);

/* ---- Inspection -------------------------------------------------------- */

/* docs/tuning.md says how to read these. */
typedef struct {
	uint64_t hits, misses, evictions;
	/* Pages written, by who wrote them. */
	uint64_t writes_by_worker, writes_by_reclaimer, writes_by_ring, writes_by_checkpoint;
	uint64_t write_errors, log_flushes;
	/* Headers examined in search of victims, and by checkpoints and drops. */
	uint64_t frames_swept, frames_visited;
	uint64_t cas_retries; /* The sum of the four kinds of retries below. */
	/* Sleeps: for a latch, for another thread's I/O on a page, and for a frame. */
	uint64_t latch_waits, io_waits, frame_waits;
	/* Frames given to new pages, and whether they lay on the worker's NUMA node. */
	uint64_t buffers_alloc, local_allocs, remote_allocs;
	/* Of those, how many a freelist supplied, and for how many a worker swept. */
	uint64_t freelist_allocs, buffers_backend_clocksweep;
	/* Freelist entries dropped because the page had been used since. */
	uint64_t buffers_touched_freelist;
	uint64_t reclaimer_wakes, reclaimer_cpu_ns;
	/* Pages that a stream read ahead, and that were gone by their turn or never had one. */
	uint64_t unused_read_ahead;
	/* Records that the trace lacks. They count in the first partition. */
	uint64_t trace_dropped;
	/* Levels, not counts. */
	uint64_t frames, freelist_depth, low_mark, high_mark, dirty_pages, resident_pages;
	/* Pages read from storage, which LFB_PIN_OVERWRITE's are not; and clean ones made dirty. */
	uint64_t pages_read, pages_dirtied;
	/* How long those waits took. Spinning counts, whether or not a sleep follows. */
	uint64_t latch_wait_ns, io_wait_ns, frame_wait_ns;
	/* With time_io: how long a thread's own reads and write-backs kept it, hooks included. */
	uint64_t read_ns, write_ns;
	/* Races lost: for a page's header, a chain of the page table, a freelist, and a victim. */
	uint64_t pin_retries, table_retries, freelist_retries, sweep_retries;
	/* The time spent on backing off from those, and on trying again. */
	uint64_t pin_retry_ns, table_retry_ns, freelist_retry_ns, sweep_retry_ns;
} lfb_stats;

/* Sums the counters since the pool opened. Workers are never delayed. Blocking. */
void lfb_pool_stats(lfb_pool *pool, lfb_stats *out);

/* Wait-free. */
unsigned lfb_partition_count(const lfb_pool *pool);

/* lfb_pool_stats() for one partition's frames; -ERANGE if there is no such one. */
int lfb_partition_stats(lfb_pool *pool, unsigned partition, lfb_stats *out);

/* What this worker has counted since it opened. The levels are 0. Wait-free. */
int lfb_worker_stats(const lfb_worker *worker, lfb_stats *out);

/**
 * lfb_pinned_frames() - Count the frames that have a pin. The count is of no one instant.
 * @by_partition: If not NULL, receives lfb_partition_count() numbers.
 *
 * Progress: Wait-free, but it looks at every frame, which is why lfb_stats has no such level.
 */
uint64_t lfb_pinned_frames(lfb_pool *pool, uint64_t *by_partition);

typedef struct {
	const lfb_file *file; /* Its read-write open, if it has had one. */
	uint64_t page_no;
	unsigned usage, pins;
	bool dirty;
} lfb_resident_page;

/**
 * lfb_next_resident() - List the pages in the pool, one a call.
 * @cursor: 0 at first; the call advances it.
 *
 * Each entry was true at some moment; the list as a whole is no snapshot.
 *
 * Progress: Blocking.
 * Return: False when there are no more.
 */
bool lfb_next_resident(lfb_pool *pool, size_t *cursor, lfb_resident_page *out);

/**
 * lfb_trace_flush() - Wait until the trace, if there is one, has all that came before.
 *
 * lfb_pool_close() does too, but cannot tell you of an error.
 *
 * Progress: Blocking.
 * Return: 0, or the error of a write. The trace then ends there.
 */
int lfb_trace_flush(lfb_worker *worker);

/* ---- Your own storage -------------------------------------------------- */

typedef enum { LFB_ADVICE_NORMAL, LFB_ADVICE_RANDOM, LFB_ADVICE_SEQUENTIAL } lfb_advice;

/* Two paths name one file when these are equal. */
typedef struct {
	uint64_t device, inode;
} lfb_storage_id;

typedef struct {
	void *handle;
	lfb_storage_id id;
	uint64_t size_bytes;
	const char *problem; /* On failure, static text that says more than the errno. */
} lfb_storage_file;

/* One read or write, among several for transfer(). */
typedef struct {
	const struct iovec *parts;
	int count;
	uint64_t offset;
	size_t moved; /* 0 at first. Set it to the bytes moved, from the first part on. */
} lfb_transfer;

/*
 * Every function gets the pool's storage_arg and fails with a negative errno. They
 * run concurrently, each on the thread whose call needs it; the pool's own threads
 * also write. Those from sync_directory on may be NULL.
 */
struct lfb_storage {
	/*
	 * Either create flag means "create if missing". LFB_TEMPORARY asks for a new file in that
	 * folder, to last until its close. Keeping others out, unless LFB_NO_LOCK, is
	 * its job. A duplicate open is closed at once. One that raced a close or a removal is made
	 * again.
	 */
	int (*open)(void *arg, const char *path, unsigned flags, size_t page_size,
		    lfb_storage_file *out);
	void (*close)(void *arg, void *handle);
	/* As preadv(2) and pwritev(2). The pool continues after a short count or -EINTR. */
	int64_t (*read)(void *arg, void *handle, const struct iovec *parts, int count,
			uint64_t offset, lfb_advice advice);
	int64_t (*write)(void *arg, void *handle, const struct iovec *parts, int count,
			 uint64_t offset);
	/* Grows with zeros, or shrinks. On failure no page may have come or gone. */
	int (*resize)(void *arg, void *handle, uint64_t old_bytes, uint64_t new_bytes);
	int (*sync)(void *arg, void *handle);
	/* Makes the creation or removal of @path durable. */
	int (*sync_directory)(void *arg, const char *path);
	/* Both or neither. identify() names the file that remove() would destroy, or fails. After
	 * -ENOENT, remove() is not called. */
	int (*identify)(void *arg, const char *path, lfb_storage_id *out);
	int (*remove)(void *arg, const char *path);
	/*
	 * A descriptor that io_uring may use in place of read() and write(), or -1. The default's
	 * is not used for a read() or write() that you have replaced.
	 */
	int (*descriptor)(void *arg, void *handle, lfb_advice advice);
	/* Gives back the space of some pages of an LFB_TEMPORARY file. */
	int (*discard)(void *arg, void *handle, uint64_t offset, uint64_t bytes);
	/*
	 * Makes 2 to 64 reads, or writes, of one file, in any order or all at once, and returns
	 * when none is in flight. Streams and batched write-back use it where io_uring does not
	 * serve. Whatever it leaves undone goes to read() or write(), and only their errors count.
	 * The default has none, and yours turns the default's descriptor off.
	 */
	void (*transfer)(void *arg, void *handle, bool is_write, lfb_transfer *transfers,
			 size_t count, lfb_advice advice);
};

/* The default, for wrapping. It ignores @arg. Its files keep their lock and their checks. */
extern const lfb_storage lfb_posix_storage;

#ifdef __cplusplus
}
#endif

#ifdef __GNUC__
#include "lfbuf_inline.h"
#endif

#endif
