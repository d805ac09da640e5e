/*
 * calls.c - Make a recorded pool's calls again, on one thread.
 *
 * Pins take no latch, but for the moment of a change. So the order of the rows is always possible.
 */
#include <err.h>
#include <errno.h>
#include <glib.h>
#include <inttypes.h>
#include <stdlib.h>

#include "access/stream.h"
#include "kit/memory.h"
#include "replay/stage.h"

enum { CURSOR_CALLS = 256, BULK_FLAGS = LFB_PIN_BULK_READ | LFB_PIN_BULK_WRITE };

struct cursor {
	const struct tape *tape;
	uint64_t next_number;
	size_t at, count;
	struct lfb_record calls[CURSOR_CALLS];
};

/* What a trace has named and not yet ended. Its row, less the op, is its key. */
struct thing {
	struct lfb_record key;
	struct thing *earlier; /* A page may be pinned several times. */
	union {
		lfb_worker *worker;
		lfb_file *file;
		lfb_page page;
		lfb_stream *stream;
	};
	struct cursor *names; /* A stream's own, since another pool reads further ahead. */
};

struct player {
	struct stage stage;
	struct cursor cursor;
	bool resizes;
	GHashTable *things;
	/* Where the log got to in each flush that the next call made; and its end. */
	GArray *flushes;
	uint64_t log_end;
};

static const struct lfb_record *next_call(struct cursor *cursor)
{
	if (cursor->at == cursor->count) {
		cursor->at = 0;
		cursor->count = tape_read_calls(cursor->tape, cursor->next_number, cursor->calls,
						CURSOR_CALLS);
	}
	if (!cursor->count)
		return NULL;
	cursor->next_number++;
	return &cursor->calls[cursor->at++];
}

/* ---- Things ---- */

static guint hash_key(gconstpointer pointer)
{
	const struct lfb_record *key = pointer;

	return (guint)((((key->page + key->value) * 31 + key->file) * 31 + key->worker) * 31 +
		       key->op);
}

static gboolean same_key(gconstpointer first, gconstpointer second)
{
	const struct lfb_record *a = first, *b = second;

	return a->op == b->op && a->worker == b->worker && a->file == b->file &&
	       a->page == b->page && a->value == b->value;
}

/* @kind is the op that begins such a thing. */
static struct lfb_record key_of(enum lfb_op kind, const struct lfb_record *call)
{
	return (struct lfb_record){
		kind,
		kind == LFB_OP_OPEN ? 0 : call->worker,
		kind == LFB_OP_WORKER ? 0 : call->file,
		kind == LFB_OP_PIN ? call->page : 0,
		kind == LFB_OP_STREAM ? call->value : 0,
	};
}

static struct thing *begin(struct player *player, enum lfb_op kind, const struct lfb_record *call)
{
	struct thing *thing = must_calloc(1, sizeof(*thing));

	thing->key = key_of(kind, call);
	thing->earlier = g_hash_table_lookup(player->things, &thing->key);
	g_hash_table_add(player->things, thing);
	return thing;
}

static struct thing *find(const struct player *player, enum lfb_op kind,
			  const struct lfb_record *call)
{
	struct lfb_record key = key_of(kind, call);
	struct thing *thing = g_hash_table_lookup(player->things, &key);

	if (!thing)
		errx(EXIT_FAILURE, "row %" PRIu64 " of the trace: no '%s' came before this '%s'",
		     player->cursor.next_number, lfb_op_names[kind], lfb_op_names[call->op]);
	return thing;
}

static void end(struct player *player, struct thing *thing)
{
	if (thing->earlier)
		g_hash_table_add(player->things, thing->earlier);
	else
		g_hash_table_remove(player->things, thing);
	free(thing->names);
	free(thing);
}

/* ---- The log ---- */

/* A stream that starts at its opening has its row before those of its flushes. */
static void note_later_flushes(struct player *player)
{
	struct cursor later = player->cursor;

	for (const struct lfb_record *call;
	     (call = next_call(&later)) &&
	     (call->op == LFB_OP_AHEAD || call->op == LFB_OP_FLUSHED);)
		if (call->op == LFB_OP_FLUSHED)
			g_array_append_vals(player->flushes, &call->value, 1);
}

/* In another pool than the recorded one there may be other flushes, and those go to the end. */
static int flush_log(void *arg, uint64_t lsn)
{
	struct player *player = arg;
	GArray *flushes = player->flushes;

	while (flushes->len && g_array_index(flushes, uint64_t, 0) < lsn)
		g_array_remove_index(flushes, 0);
	lfb_log_durable(player->stage.pool,
			flushes->len ? g_array_index(flushes, uint64_t, 0) : player->log_end);
	return 0;
}

static int flush_in_any_thread(void *arg, uint64_t lsn)
{
	(void)arg, (void)lsn;
	return 0;
}

/* Without a hook, a smaller pool may need the log before the host flushed it. */
static bool needed_log(const struct player *player, int result)
{
	if (result == -EAGAIN)
		lfb_log_durable(player->stage.pool, player->log_end);
	return result == -EAGAIN;
}

/* ---- Calls ---- */

static int pin(const struct player *player, lfb_worker *worker, lfb_file *file,
	       const struct lfb_record *call, lfb_page *out)
{
	/* Like a bulk hit, a view's pin is no further use of its page. */
	unsigned flags = call->op == LFB_OP_HOLD ? LFB_PIN_BULK_READ : call->value & BULK_FLAGS;
	int result;

	do
		result = lfb_pin_with(worker, file, call->page, LFB_UNLATCHED, flags, out);
	while (needed_log(player, result));
	return result;
}

static int change(struct player *player, lfb_worker *worker, lfb_page *page, uint64_t lsn)
{
	player->log_end = MAX(player->log_end, lsn);
	stage_check(worker, lfb_relatch(worker, page, LFB_EXCLUSIVE));
	stage_check(worker, lfb_mark_dirty(worker, page, lsn));
	return lfb_relatch(worker, page, LFB_UNLATCHED);
}

/* A detached pin is kept as one of worker 0. */
static int hand_pin_on(struct player *player, lfb_worker *worker, const struct lfb_record *call)
{
	bool attaches = call->op == LFB_OP_ATTACH;
	struct lfb_record detached = { call->op, 0, call->file, call->page, 0 };
	struct thing *from = find(player, LFB_OP_PIN, attaches ? &detached : call);
	lfb_page page = from->page;
	int result = attaches ? lfb_attach(worker, &page) : lfb_detach(worker, &page);

	end(player, from);
	begin(player, LFB_OP_PIN, attaches ? call : &detached)->page = page;
	return result;
}

static bool next_name(void *arg, uint64_t *page_no)
{
	const struct thing *stream = arg;

	for (const struct lfb_record *call; (call = next_call(stream->names));) {
		bool is_own =
			call->worker == stream->key.worker && call->value == stream->key.value;

		*page_no = call->page;
		if (is_own && (call->op == LFB_OP_AHEAD || call->op == LFB_OP_STREAM_END))
			return call->op == LFB_OP_AHEAD;
	}
	return false;
}

static int open_stream(struct player *player, lfb_worker *worker, lfb_file *file,
		       const struct lfb_record *call)
{
	struct thing *thing = begin(player, LFB_OP_STREAM, call);
	lfb_stream_options options = { .next_page = next_name,
				       .arg = thing,
				       .flags = call->page % LFB_RECORDED_START,
				       .start_at_open = call->page & LFB_RECORDED_START,
				       .depth = (unsigned)(call->page / LFB_RECORDED_DEPTH_UNIT) };

	thing->names = must_calloc(1, sizeof(*thing->names));
	*thing->names = player->cursor;
	if (options.start_at_open)
		note_later_flushes(player);
	return lfb_stream_open(worker, file, &options, &thing->stream);
}

static int play_stream_call(struct player *player, const struct lfb_record *call)
{
	struct thing *thing = find(player, LFB_OP_STREAM, call);
	lfb_page page;
	int result = 0;

	if (call->op == LFB_OP_FOR_LATER) {
		lfb_stream_load_for_later(thing->stream);
	} else if (call->op == LFB_OP_STREAM_END) {
		lfb_stream_close(thing->stream);
		end(player, thing);
	} else if (call->op != LFB_OP_AHEAD) {
		do
			result = lfb_stream_next(thing->stream, &page, NULL);
		while (needed_log(player, result));
		if (!result)
			begin(player, LFB_OP_PIN, call)->page = page;
	}
	return call->op == LFB_OP_NO_MORE && result == -ENODATA ? 0 : result;
}

static int set_length(lfb_worker *worker, lfb_file *file, uint64_t pages)
{
	uint64_t old = lfb_file_pages(file);

	return pages > old ? lfb_file_extend(worker, file, pages - old, NULL)
			   : lfb_file_truncate(worker, file, pages);
}

static int revert(struct player *player, lfb_worker *worker, struct thing *thing)
{
	uint64_t pages = lfb_file_pages(thing->file);
	lfb_file *reader =
		stage_file(&player->stage, worker, thing->key.file, pages, LFB_READ_ONLY);

	/* In another pool a page that a reader has pinned may still be dirty. Then all stay so. */
	if (lfb_file_abandon(worker, thing->file) == 0)
		thing->file = stage_file(&player->stage, worker, thing->key.file, pages, 0);
	return lfb_file_abandon(worker, reader);
}

static int checkpoint(lfb_worker *worker, lfb_file *file, uint64_t below_lsn)
{
	int result = lfb_checkpoint_with(
		worker, &(lfb_checkpoint_options){ .file = file, .below_lsn = below_lsn });

	return result == -EAGAIN ? 0 : result;
}

static int resize(const struct player *player, lfb_worker *worker, uint64_t frames)
{
	size_t bytes = stage_bytes(frames, player->cursor.tape->recorded.page_size);
	int result;

	do
		result = player->resizes ? lfb_pool_resize(worker, bytes) : 0;
	while (needed_log(player, result));
	return result;
}

static int play_file_call(struct player *player, lfb_worker *worker, const struct lfb_record *call)
{
	struct thing *thing = find(player, LFB_OP_OPEN, call);
	lfb_file *file = thing->file;
	lfb_page page;
	int result;

	switch (call->op) {
	case LFB_OP_READ:
		result = pin(player, worker, file, call, &page);
		return result ? result : lfb_unpin(worker, &page);
	case LFB_OP_PIN:
	case LFB_OP_HOLD:
		return pin(player, worker, file, call, &begin(player, LFB_OP_PIN, call)->page);
	case LFB_OP_UNPIN:
		thing = find(player, LFB_OP_PIN, call);
		result = lfb_unpin(worker, &thing->page);
		end(player, thing);
		return result;
	case LFB_OP_DETACH:
	case LFB_OP_ATTACH:
		return hand_pin_on(player, worker, call);
	case LFB_OP_DIRTY:
		return change(player, worker, &find(player, LFB_OP_PIN, call)->page, call->value);
	case LFB_OP_LENGTH:
		return set_length(worker, file, call->page);
	case LFB_OP_DISCARD:
		return lfb_file_discard(worker, file, call->page, call->value);
	case LFB_OP_REVERT:
		return revert(player, worker, thing);
	case LFB_OP_CHECKPOINT:
		return checkpoint(worker, file, call->value);
	case LFB_OP_CLOSE:
		end(player, thing);
		return lfb_file_abandon(worker, file);
	case LFB_OP_STREAM:
		return open_stream(player, worker, file, call);
	default:
		return play_stream_call(player, call);
	}
}

static void play_worker_call(struct player *player, const struct lfb_record *call)
{
	struct thing *thing = find(player, LFB_OP_WORKER, call);
	lfb_worker *worker = thing->worker;

	if (call->op == LFB_OP_WORKER_END) {
		stage_check(worker, lfb_worker_close(worker));
		end(player, thing);
	} else if (call->op == LFB_OP_OPEN) {
		begin(player, LFB_OP_OPEN, call)->file =
			stage_file(&player->stage, worker, call->file, call->page,
				   call->value ? LFB_TEMPORARY : 0);
	} else if (call->op == LFB_OP_CHECKPOINT && !call->file) {
		stage_check(worker, checkpoint(worker, NULL, call->value));
	} else if (call->op == LFB_OP_RESIZE) {
		stage_check(worker, resize(player, worker, call->value));
	} else {
		stage_check(worker, play_file_call(player, worker, call));
	}
	if (call->op != LFB_OP_AHEAD)
		g_array_set_size(player->flushes, 0);
}

static void end_pin(struct player *player, struct thing *pin)
{
	lfb_worker *worker = pin->key.worker ? find(player, LFB_OP_WORKER, &pin->key)->worker
					     : stage_worker(&player->stage);

	if (!pin->key.worker)
		lfb_attach(worker, &pin->page);
	lfb_unpin(worker, &pin->page);
}

/* The host may have ended with pins held. The pool's close sees to the rest. */
static void end_all(struct player *player)
{
	GList *things = g_hash_table_get_keys(player->things);

	for (const GList *each = things; each; each = each->next)
		for (struct thing *thing = each->data; thing; thing = thing->earlier)
			if (thing->key.op == LFB_OP_PIN)
				end_pin(player, thing);
	for (const GList *each = things; each; each = each->next)
		for (struct thing *thing = each->data, *earlier; thing; thing = earlier) {
			earlier = thing->earlier;
			free(thing->names);
			free(thing);
		}
	g_list_free(things);
	g_hash_table_destroy(player->things);
}

struct play_result play_calls(const struct tape *tape, const struct play_setup *setup)
{
	struct player player = { .cursor.tape = tape,
				 .resizes = setup->resizes,
				 .things = g_hash_table_new(hash_key, same_key),
				 .flushes = g_array_new(false, false, sizeof(uint64_t)) };
	lfb_pool_options options = { .page_size = tape->recorded.page_size,
				     .no_double_write = !tape->recorded.writes_twice,
				     .hook_arg = &player };

	if (tape->recorded.has_flush_log)
		options.flush_log = setup->reclaimers ? flush_in_any_thread : flush_log;
	stage_open(&player.stage, setup, options);
	for (const struct lfb_record *call; (call = next_call(&player.cursor));)
		if (call->op == LFB_OP_WORKER)
			begin(&player, LFB_OP_WORKER, call)->worker = stage_worker(&player.stage);
		else if (call->op == LFB_OP_DURABLE)
			lfb_log_durable(player.stage.pool, call->value);
		else if (call->op == LFB_OP_FLUSHED)
			g_array_append_vals(player.flushes, &call->value, 1);
		else if (call->op != LFB_OP_DROPPED)
			play_worker_call(&player, call);
	end_all(&player);

	struct play_result result = stage_close(&player.stage);

	g_array_free(player.flushes, true);
	return result;
}
