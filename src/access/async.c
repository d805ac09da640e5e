/*
 * async.c - The worker's side of an asynchronous pin: posting an errand, and collecting.
 *
 * A page may be evicted before it is collected, and is then asked for again. A caller who wants
 * more pages than the pool holds could lose every one so, lap after lap. Hence the favourite: one
 * errand whose page was lost, and is now spared until it is collected or its caller loses interest.
 *
 * An error may be left from a pin that was abandoned long ago. One that looks so is doubted, and
 * the page is tried again; but only once, so that a lasting error reaches the slowest caller.
 */
#include "access/async.h"

#include "access/async/express.h"
#include "access/load.h"
#include "sys/bell.h"
#include "sys/memory.h"

/* So many pins of other pages show that a page is no longer wanted. */
#define PATIENCE_PINS (16 * LFB_ERRANDS)

/* How things stood when an errand was posted. */
struct posting {
	uint64_t pins; /* Or when its page was last asked for. */
	uint32_t fence_turn;
	bool follows_error;
};

struct lfb_async {
	struct lfb_crew crew;
	struct lfb_express express;
	struct lfb_errands errands;

	/* The worker's own. The page that each errand answers for, if its file's id is not 0. */
	alignas(CACHE_LINE) struct lfb_tag tags[LFB_ERRANDS];
	uint32_t uncollected;
	uint64_t displaced, pins;
	struct lfb_errand *favourite;
	uint32_t favourite_pins; /* How many more. */
	struct posting postings[LFB_ERRANDS];
};

/* Pairs with lfb_errand_end(), after which the errand and its outcome are the worker's. */
static bool is_running(const struct lfb_errand *errand)
{
	return load_acquire(&errand->running);
}

static uint32_t group_of(struct lfb_tag tag)
{
	return (uint32_t)(lfb_tag_hash(tag) >> 32) % (LFB_ERRANDS / LFB_ERRAND_GROUP) *
	       LFB_ERRAND_GROUP;
}

static struct lfb_errand *find(struct lfb_async *async, struct lfb_tag tag)
{
	if (!async || !async->uncollected)
		return NULL;
	for (uint32_t i = group_of(tag), end = i + LFB_ERRAND_GROUP; i < end; i++)
		if (async->tags[i].page_no == tag.page_no && async->tags[i].file_id == tag.file_id)
			return &async->errands.all[i];
	return NULL;
}

static struct posting *posting_of(struct lfb_async *async, const struct lfb_errand *errand)
{
	return &async->postings[lfb_errand_number(&async->errands, errand)];
}

/* It may still be running. */
static void forget(struct lfb_async *async, const struct lfb_errand *errand)
{
	struct lfb_tag *tag = &async->tags[lfb_errand_number(&async->errands, errand)];

	async->uncollected -= tag->file_id != 0;
	tag->file_id = 0;
	if (errand == async->favourite)
		async->favourite_pins = 0;
}

static void end_favour(lfb_worker *worker)
{
	const struct lfb_errand *errand = worker->async->favourite;
	uint32_t frame_no = load_relaxed(&errand->frame_no);

	if (frame_no != LFB_NO_FRAME && lfb_load_is_there(worker, errand->want.tag, frame_no))
		lfb_load_stop_sparing(worker, frame_no, NULL);
	worker->async->favourite = NULL;
}

static void age_favourite(lfb_worker *worker)
{
	struct lfb_async *async = worker->async;

	if (!async || !async->favourite || is_running(async->favourite))
		return;
	if (!async->favourite_pins--)
		end_favour(worker);
}

/*
 * An errand that is free, or else one that has ended and may never be collected. That one is
 * chosen at random, so that no pattern of pins always loses its errors. NULL if all are running.
 */
static struct lfb_errand *make_room(struct lfb_async *async, struct lfb_tag tag)
{
	uint32_t first = group_of(tag);
	struct lfb_errand *all = async->errands.all;

	for (uint32_t i = first; i < first + LFB_ERRAND_GROUP; i++)
		if (!async->tags[i].file_id && &all[i] != async->favourite && !is_running(&all[i]))
			return &all[i];

	uint64_t start = lfb_tag_hash((struct lfb_tag){ ++async->displaced, tag.page_no }) >> 32;
	for (uint32_t step = 0; step < LFB_ERRAND_GROUP; step++) {
		struct lfb_errand *errand = &all[first + (start + step) % LFB_ERRAND_GROUP];

		if (errand != async->favourite && !is_running(errand))
			return errand;
	}
	return NULL;
}

static void post(lfb_worker *worker, struct lfb_errand *errand, const struct lfb_want *want)
{
	struct lfb_async *async = worker->async;
	struct lfb_tag *tag = &async->tags[lfb_errand_number(&async->errands, errand)];

	*posting_of(async, errand) =
		(struct posting){ async->pins, lfb_event_read(&want->file->inode->fence_turn),
				  .follows_error =
					  errand == find(async, want->tag) && errand->error };
	async->uncollected += !tag->file_id;
	*tag = want->tag;
	errand->want = lfb_want_page(want->file, want->tag.page_no, want->latch, 0);
	errand->request.advice = lfb_load_advice(worker, 0);
	errand->spared = errand == async->favourite;
	/* The queue's push hands all this to the runner that pops it. */
	store_relaxed(&errand->frame_no, LFB_NO_FRAME);
	store_relaxed(&errand->running, true);
	lfb_inode_retain(want->file->inode);
	if (async->express.runner)
		lfb_express_post(&async->express, worker, errand);
	else
		lfb_crew_post(&async->crew, worker, errand);
	LFB_PAUSE(ERRAND_POSTED);
}

static int open_async(lfb_worker *worker)
{
	struct lfb_async *async = worker->async = lfb_map(sizeof(*async));
	int error = async ? async->errands.bell = lfb_bell_open(EFD_NONBLOCK) : -ENOMEM;

	if (error >= 0)
		error = lfb_crew_open(&async->crew, worker, &async->errands, lfb_crew_run_errand);
	if (error) {
		lfb_async_close(worker);
		return lfb_fail(&worker->error, error, "cannot prepare for asynchronous pins: %s",
				lfb_error_text(error));
	}
	lfb_express_open(&async->express, &async->crew);
	return 0;
}

void lfb_async_close(lfb_worker *worker)
{
	struct lfb_async *async = worker->async;

	if (!async)
		return;
	lfb_express_close(&async->express);
	lfb_crew_close(&async->crew);
	if (async->favourite)
		end_favour(worker);
	if (async->errands.bell >= 0)
		close(async->errands.bell);
	lfb_unmap(async, sizeof(*async));
	worker->async = NULL;
}

/*
 * Another's load of the page is no cause for doubt: two workers that both fail could then take
 * turns for ever.
 */
static bool error_stands(lfb_worker *worker, const struct lfb_want *want,
			 const struct lfb_errand *failed)
{
	const struct posting *posting = posting_of(worker->async, failed);
	uint32_t frame_no = lfb_residence_find(&worker->residence, want->tag);

	if (frame_no != LFB_NO_FRAME && lfb_load_is_there(worker, want->tag, frame_no))
		return false;
	return posting->follows_error ||
	       (worker->async->pins - posting->pins < PATIENCE_PINS &&
		posting->fence_turn == lfb_event_read(&want->file->inode->fence_turn));
}

/* For a page that cannot be pinned yet. @ended is its last errand, if that is still known. */
static int ask(lfb_worker *worker, const struct lfb_want *want, struct lfb_errand *ended)
{
	DEFER_CANCELLATION();
	int error = worker->async ? 0 : open_async(worker);
	struct lfb_async *async = worker->async;

	if (error)
		return error;
	if (ended && ended->error && error_stands(worker, want, ended)) {
		forget(async, ended);
		return lfb_fail(&worker->error, ended->error, "%s%s", lfb_file_path(want->file),
				async->errands.reasons[lfb_errand_number(&async->errands, ended)]);
	}
	if (ended && (!async->favourite || async->favourite == ended)) {
		if (async->favourite)
			end_favour(worker);
		async->favourite = ended;
		async->favourite_pins = PATIENCE_PINS;
	}
	struct lfb_errand *errand = ended ? ended : make_room(async, want->tag);

	if (errand) /* Otherwise others are running, and the bell will ring all the same (E3). */
		post(worker, errand, want);
	return -EINPROGRESS;
}

/* Relaxed: the pin has acquired what the errand did before it published the page. */
static bool has_loaded(const lfb_worker *worker, const struct lfb_errand *errand,
		       const lfb_page *page)
{
	return load_relaxed(&errand->frame_no) ==
	       lfb_frame_number(worker->frames, page->private_frame);
}

int lfb_async_pin(lfb_worker *worker, const struct lfb_want *want, lfb_page *out)
{
	struct lfb_errand *errand = find(worker->async, want->tag);
	/* Before the look at the page: an errand that ends after it has not lost that page. */
	bool running = errand && is_running(errand);
	struct lfb_want collecting = *want;

	/* Its load was counted as the miss, and as the page's first use; unless another made it. */
	collecting.flags |= errand ? LFB_PIN_WAS_READ_AHEAD : 0;
	int result = lfb_pin_wanted(worker, &collecting, out);

	if (!result && errand && !has_loaded(worker, errand, out))
		lfb_note_hit(worker, out->private_frame, LFB_WORD_UNCHANGED);
	if (result == -EINPROGRESS && !running)
		result = ask(worker, want, errand);
	else if (result != -EINPROGRESS && errand)
		forget(worker->async, errand);
	else if (errand)
		posting_of(worker->async, errand)->pins = worker->async->pins;
	if (worker->async)
		worker->async->pins++;
	age_favourite(worker);
	return result == -EINPROGRESS ? lfb_want_refuse(worker, want, result, "it is on its way")
				      : result;
}

int lfb_worker_eventfd(lfb_worker *worker, int *out)
{
	DEFER_CANCELLATION();
	int error = lfb_check_call(worker, NULL);

	if (!error && !worker->async)
		error = open_async(worker);
	if (!error)
		*out = worker->async->errands.bell;
	return error;
}
