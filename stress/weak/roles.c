/* roles.c - A missing ordering shows as a data race, a wrong page or a sleep without end. */
#include "weak/roles.h"

#include <errno.h>
#include <stdatomic.h>

/* How many changes writers have told viewers of, by other means than the pool. */
static _Atomic uint64_t announced;
static bool announcing, checkpoint_ended;

void roles_reset(void)
{
	atomic_store(&announced, 0);
	announcing = rng_one_in(&chance, 2);
	checkpoint_ended = false;
}

/* Others may hold every frame, or have cut the page off. */
static bool obtained(lfb_worker *worker, int result)
{
	return succeeds(worker, result, stage.truncated ? -ERANGE : -ENOBUFS);
}

/* With flags, a pin takes the long way round. */
static bool pin(lfb_worker *worker, uint64_t page_no, lfb_latch latch, lfb_page *page)
{
	return obtained(worker, rng_one_in(&chance, 4)
					? lfb_pin_with(worker, stage.file, page_no, latch, 0, page)
					: lfb_pin(worker, stage.file, page_no, latch, page));
}

static void unpin(lfb_worker *worker, lfb_page *page)
{
	succeeds(worker, lfb_unpin(worker, page), 0);
}

static void change(lfb_worker *worker, lfb_page *page)
{
	page_change(worker, page, HOT_PAGE);
	if (announcing)
		atomic_store_explicit(&announced, stage.changes[HOT_PAGE], memory_order_release);
}

static void use(lfb_worker *worker, lfb_page *page, lfb_latch latch)
{
	if (latch == LFB_EXCLUSIVE)
		change(worker, page);
	else
		page_check(page, HOT_PAGE);
	EXPECT(!stage.truncated, "a page is pinned past the end of its file");
	unpin(worker, page);
}

static lfb_latch any_latch(void)
{
	return rng_one_in(&chance, 2) ? LFB_SHARED : LFB_EXCLUSIVE;
}

/* ---- Pins and latches ---- */

void reader(lfb_worker *worker)
{
	lfb_page page;

	if (pin(worker, HOT_PAGE, LFB_SHARED, &page))
		use(worker, &page, LFB_SHARED);
}

void writer(lfb_worker *worker)
{
	lfb_page page;

	if (pin(worker, HOT_PAGE, LFB_EXCLUSIVE, &page))
		use(worker, &page, LFB_EXCLUSIVE);
}

static bool try_exclusive(lfb_worker *worker, lfb_page *page)
{
	return succeeds(
		worker,
		lfb_pin_with(worker, stage.file, HOT_PAGE, LFB_EXCLUSIVE, LFB_PIN_TRY, page),
		-EAGAIN);
}

void prober(lfb_worker *worker)
{
	lfb_page page;

	if (try_exclusive(worker, &page))
		use(worker, &page, LFB_EXCLUSIVE);
}

void rebiaser(lfb_worker *worker)
{
	lfb_page page, again;

	reader(worker);
	thread_dawdle();
	if (!pin(worker, HOT_PAGE, LFB_SHARED, &page))
		return;
	EXPECT(!try_exclusive(worker, &again), "a page is latched exclusively under a reader");
	use(worker, &page, LFB_SHARED);
}

void newcomer(lfb_worker *worker)
{
	EXPECT(!lfb_worker_open(stage.pool, &worker), "no worker opens");
	reader(worker);
	succeeds(worker, lfb_worker_close(worker), 0);
}

void upgrader(lfb_worker *worker)
{
	lfb_page page;

	if (!pin(worker, HOT_PAGE, LFB_SHARED, &page))
		return;
	page_check(&page, HOT_PAGE);

	uint64_t changes = stage.changes[HOT_PAGE];
	bool upgraded =
		rng_one_in(&chance, 4)
			? succeeds(worker, lfb_try_relatch(worker, &page, LFB_EXCLUSIVE), -EAGAIN)
			: succeeds(worker, lfb_relatch(worker, &page, LFB_EXCLUSIVE), -EDEADLK);
	EXPECT(stage.changes[HOT_PAGE] == changes, "a writer got in during an upgrade");
	use(worker, &page, upgraded ? LFB_EXCLUSIVE : LFB_SHARED);
}

void downgrader(lfb_worker *worker)
{
	lfb_page page;

	if (!pin(worker, HOT_PAGE, LFB_EXCLUSIVE, &page))
		return;
	change(worker, &page);

	uint64_t changes = stage.changes[HOT_PAGE];
	succeeds(worker, lfb_relatch(worker, &page, LFB_SHARED), 0);
	EXPECT(stage.changes[HOT_PAGE] == changes, "a writer got in during a downgrade");
	use(worker, &page, LFB_SHARED);
}

void late_latcher(lfb_worker *worker)
{
	lfb_latch latch = any_latch();
	lfb_page page;

	if (pin(worker, HOT_PAGE, LFB_UNLATCHED, &page) &&
	    succeeds(worker, lfb_relatch(worker, &page, latch), 0))
		use(worker, &page, latch);
}

void holder(lfb_worker *worker)
{
	lfb_page page;

	if (!pin(worker, HOT_PAGE, LFB_SHARED, &page))
		return;
	const struct contents *contents = page.data;
	uint64_t tuple = contents->tuple;

	page_check(&page, HOT_PAGE);
	succeeds(worker, lfb_relatch(worker, &page, LFB_UNLATCHED), 0);
	EXPECT(contents->tuple == tuple, "a cleanup happened under a pin");
	unpin(worker, &page);
}

void cleaner(lfb_worker *worker)
{
	lfb_page page;

	if (!pin(worker, HOT_PAGE, LFB_UNLATCHED, &page))
		return;
	if (succeeds(worker, lfb_latch_for_cleanup(worker, &page), -EDEADLK)) {
		((struct contents *)page.data)->tuple++;
		change(worker, &page);
	}
	unpin(worker, &page);
}

/* ---- Views ---- */

void viewer(lfb_worker *worker)
{
	lfb_view view;

	if (!obtained(worker, lfb_view_begin(worker, stage.file, HOT_PAGE, &view)))
		return;
	const struct contents *contents = view.data;
	uint64_t head = __atomic_load_n(&contents->head, __ATOMIC_RELAXED);
	uint64_t tail = __atomic_load_n(&contents->tail, __ATOMIC_RELAXED);
	uint64_t least = atomic_load_explicit(&announced, memory_order_acquire);

	if (!lfb_view_valid(&view))
		return;
	EXPECT(head == tail, "a valid view is torn");
	EXPECT(head >> 32 == page_stamp(HOT_PAGE, 0) >> 32, "a valid view is of another page");
	EXPECT(head >= page_stamp(HOT_PAGE, least), "a valid view is out of date");
}

void view_pinner(lfb_worker *worker)
{
	lfb_latch latch = any_latch();
	lfb_view view;
	lfb_page page;

	if (!obtained(worker, lfb_view_begin(worker, stage.file, HOT_PAGE, &view)))
		return;
	uint64_t head =
		__atomic_load_n(&((const struct contents *)view.data)->head, __ATOMIC_RELAXED);

	if (!succeeds(worker, lfb_view_pin(worker, &view, latch, &page), -ESTALE))
		return;
	EXPECT(head == page_stamp(HOT_PAGE, stage.changes[HOT_PAGE]),
	       "a view became a pin, though its page had changed");
	use(worker, &page, latch);
}

/* ---- The pool's own claims on a page ---- */

void read_stranger(lfb_worker *worker, uint64_t page_no)
{
	lfb_page page;

	if (!pin(worker, page_no, LFB_SHARED, &page))
		return;
	page_check(&page, page_no);
	unpin(worker, &page);
}

void evictor(lfb_worker *worker)
{
	read_stranger(worker, FRAMES + rng_below(&chance, HOT_PAGE - FRAMES));
}

void prefetcher(lfb_worker *worker)
{
	obtained(worker, lfb_prefetch(worker, stage.file, &(uint64_t){ HOT_PAGE }, 1));
}

void checkpointer(lfb_worker *worker)
{
	uint64_t due = atomic_load_explicit(&announced, memory_order_acquire);

	succeeds(worker, lfb_checkpoint(worker), 0);
	EXPECT(stage.changes_written[HOT_PAGE] >= due, "a checkpoint passed over a change");
}

void truncator(lfb_worker *worker)
{
	succeeds(worker, lfb_file_truncate(worker, stage.file, HOT_PAGE), -EBUSY);
}

void deserter(lfb_worker *worker)
{
	lfb_page page;

	if (!pin(worker, HOT_PAGE, LFB_EXCLUSIVE, &page))
		return;
	change(worker, &page);
	EXPECT(lfb_worker_close(worker) == -EBUSY, "a worker closed with a pin");
	while (!checkpoint_ended)
		thread_block(&checkpoint_ended, false);
	unpin(worker, &page);
}

void deserted_checkpointer(lfb_worker *worker)
{
	if (!checkpoint_ended)
		succeeds(worker, lfb_checkpoint(worker), -EDEADLK);
	checkpoint_ended = true;
	thread_wake(&checkpoint_ended, MAX_THREADS);
}
