/* lfbuf_client.c - What each thread of a run does with an lfbuf pool: all public calls. */
#include "engines/lfbuf_client.h"

#include <errno.h>
#include <sched.h>
#include <stdlib.h>

#include "engines/loop.h"
#include "kit/memory.h"
#include "workloads/workload.h"

struct session {
	lfb_worker *worker;
	lfb_file *file;
	unsigned ring_flag;
	uint64_t hot_pages;
	lfb_stream *stream;
	struct batch unstreamed;
};

void lfbuf_attach(struct client *client)
{
	const struct config *config = client->config;
	const struct lfbuf_cache *cache = client->cache;
	struct session *session = must_calloc(1, sizeof(*session));

	if (lfb_worker_open(cache->pool, &session->worker) != 0)
		must(NULL);
	lfb_set_kernel_readahead(session->worker, config->kernel_readahead);
	session->file = cache->file;
	session->hot_pages = workload_hot_pages(config);
	if (config->ring && config->workload->bulk)
		session->ring_flag =
			config->workload->appends ? LFB_PIN_BULK_WRITE : LFB_PIN_BULK_READ;
	client->own = session;
}

void lfbuf_detach(struct client *client)
{
	struct session *session = client->own;

	lfb_worker_close(session->worker);
	free(session);
}

/* True if the call should be repeated: with more threads than frames, one must wait its turn. */
__attribute__((cold)) static bool can_retry(const struct client *client, int error)
{
	const struct session *session = client->own;

	if (error != -ENOBUFS || client->config->threads <= client->config->pool_pages)
		return fail("%s", lfb_last_error(session->worker));
	sched_yield();
	return true;
}

LOOP_INLINE bool pin(struct client *client, const struct visit *visit, lfb_latch latch,
		     unsigned flags, lfb_page *page)
{
	const struct session *s = visit->own;
	uint64_t page_no = visit->page_no;
	int error;

	while ((error = flags ? lfb_pin_with(s->worker, s->file, page_no, latch, flags, page)
			      : lfb_pin(s->worker, s->file, page_no, latch, page)))
		if (!can_retry(client, error))
			return false;
	return true;
}

LOOP_INLINE bool finish_read(struct visit *visit, lfb_page *page)
{
	look(visit, page->data);
	lfb_unpin(((struct session *)visit->own)->worker, page);
	return true;
}

LOOP_INLINE bool finish_update(struct visit *visit, lfb_page *page)
{
	lfb_worker *worker = ((struct session *)visit->own)->worker;

	look_and_update(visit, page->data);
	lfb_mark_dirty(worker, page, 0);
	lfb_unpin(worker, page);
	return true;
}

LOOP_INLINE bool read_pinned(struct client *client, struct visit *visit)
{
	lfb_page page;

	return pin(client, visit, LFB_SHARED, 0, &page) && finish_read(visit, &page);
}

LOOP_INLINE bool update(struct client *client, struct visit *visit)
{
	lfb_page page;

	return pin(client, visit, LFB_EXCLUSIVE, 0, &page) && finish_update(visit, &page);
}

LOOP_INLINE bool read_viewed(struct client *client, struct visit *visit)
{
	const struct session *session = visit->own;
	lfb_view view;
	int error;

	do {
		while ((error = lfb_view_begin(session->worker, session->file, visit->page_no,
					       &view)))
			if (!can_retry(client, error))
				return false;
		look(visit, view.data);
	} while (!lfb_view_valid(&view));
	return true;
}

/* A scan's page goes through the ring. A hot page is first asked for in place, to count misses. */
LOOP_INLINE bool read_bulk(struct client *client, struct visit *visit)
{
	const struct session *s = visit->own;
	bool hot = visit->page_no < s->hot_pages;
	lfb_page page;

	if (hot) {
		client->tally.hot_requests++;
		if (lfb_pin_with(s->worker, s->file, visit->page_no, LFB_SHARED, LFB_PIN_RESIDENT,
				 &page) == 0)
			return finish_read(visit, &page);
		client->tally.hot_misses++;
	}
	return pin(client, visit, LFB_SHARED, hot ? 0 : s->ring_flag, &page) &&
	       finish_read(visit, &page);
}

LOOP_INLINE bool read_streamed(struct client *client, struct visit *visit)
{
	lfb_page page;
	int error;

	while ((error = lfb_stream_next(((struct session *)visit->own)->stream, &page, NULL)))
		if (!can_retry(client, error))
			return false;
	return finish_read(visit, &page);
}

/* The audit after the run is what checks these pages. */
LOOP_INLINE bool append(struct client *client, struct visit *visit)
{
	const struct session *session = visit->own;
	lfb_page page;

	if (lfb_file_extend(session->worker, session->file, 1, &visit->page_no) != 0)
		return fail("%s", lfb_last_error(session->worker));
	if (!pin(client, visit, LFB_EXCLUSIVE, LFB_PIN_OVERWRITE | session->ring_flag, &page))
		return false;
	((struct page_head *)page.data)->stamp = stamp_of(visit->page_no);
	client->tally.updates++;
	return finish_update(visit, &page);
}

void lfbuf_perform(struct client *client, struct batch batch)
{
	const struct config *config = client->config;

	if (config->workload->appends)
		loop_perform(client, batch, append, NULL);
	else if (config->depth)
		loop_perform(client, batch, read_streamed, NULL);
	else if (config->workload->bulk)
		loop_perform(client, batch, read_bulk, NULL);
	else if (config->view)
		loop_perform(client, batch, read_viewed, update);
	else
		loop_perform(client, batch, read_pinned, update);
}

static bool next_to_stream(void *arg, uint64_t *page_no)
{
	struct batch *rest = arg;

	if (rest->count == 0)
		return false;
	rest->count--;
	*page_no = key_page(rest->keys->at[rest->first++]);
	return true;
}

void lfbuf_foresee(struct client *client, struct batch upcoming)
{
	struct session *session = client->own;
	const lfb_stream_options options = {
		.next_page = next_to_stream,
		.arg = &session->unstreamed,
		.latch = LFB_SHARED,
		.flags = session->ring_flag,
		.depth = client->config->depth,
	};

	if (session->stream)
		lfb_stream_close(session->stream);
	session->stream = NULL;
	session->unstreamed = upcoming;
	if (options.depth && upcoming.count &&
	    lfb_stream_open(session->worker, session->file, &options, &session->stream) != 0)
		fail("%s", lfb_last_error(session->worker));
}
