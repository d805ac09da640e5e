/* recorded.c - Reading the settings, and the rows. */
#include "replay/trace/recorded.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "kit/memory.h"
#include "replay/trace/fields.h"
#include "replay/trace/values.h"

static const char *const op_names[] = {
#define X(name, text) text,
	LFB_OPS(X)
#undef X
};

enum { FIELDS = 5, LATEST = 256 };

struct reader {
	struct trace *trace;
	struct fields fields;
	/* The latest requests wait, since a later row says whether they changed their pages. */
	struct trace_request latest[LATEST];
	uint64_t count;
};

bool recorded_is(const struct source *source)
{
	return source_starts_with(source, LFB_TRACE_MAGIC);
}

static bool find_setting(const struct row *row, const char *name, uint64_t *out)
{
	size_t length = strlen(name);

	for (size_t i = 0; i < row->count; i++)
		if (strncmp(row->at[i], name, length) == 0 && row->at[i][length] == '=' &&
		    !value_number(row->at[i] + length + 1, out))
			return true;
	return false;
}

static bool read_setting(struct trace *trace, const struct row *row, const char *name,
			 uint64_t *out)
{
	return find_setting(row, name, out) ||
	       trace_fail(trace, "the first line gives no number for %s", name);
}

static bool read_settings(struct trace *trace, struct fields *fields, struct line line)
{
	struct recorded_pool *pool = &trace->recorded;
	const struct row *row = &fields->row;
	uint64_t version = 0;

	/* A spreadsheet pads the line with empty fields. */
	line.size = strcspn(line.text, ",");
	line.text[line.size] = '\0';
	fields_split_alone(fields, &line, ' ');
	if (row->count < 4 || value_number(row->at[3], &version) || version != LFB_TRACE_VERSION)
		return trace_fail(trace, "this release reads recorded traces of version %d only",
				  LFB_TRACE_VERSION);
	find_setting(row, "double_write", &pool->writes_twice);
	find_setting(row, "max_frames", &pool->max_frames);
	return read_setting(trace, row, "frames", &pool->frames) &&
	       read_setting(trace, row, "page_size", &pool->page_size) &&
	       read_setting(trace, row, "partitions", &pool->partitions) &&
	       read_setting(trace, row, "flush_log", &pool->has_flush_log) &&
	       read_setting(trace, row, "prefer_clean", &pool->prefers_clean) &&
	       (pool->frames || trace_fail(trace, "the pool had no frames"));
}

static bool parse_row(struct trace *trace, const struct row *row, struct lfb_record *out)
{
	uint64_t numbers[FIELDS - 1];
	size_t op = 0;

	if (row->filled != FIELDS)
		return trace_fail(trace, "a row needs the five fields " LFB_TRACE_COLUMNS);
	while (op < COUNT_OF(op_names) && strcmp(row->at[0], op_names[op]) != 0)
		op++;
	if (op == COUNT_OF(op_names))
		return trace_fail(trace, "no pool records '%.40s'", row->at[0]);
	for (size_t i = 0; i < COUNT_OF(numbers); i++) {
		const char *problem = value_number(row->at[i + 1], &numbers[i]);

		if (problem || (i < 2 && numbers[i] > UINT32_MAX))
			return trace_fail(trace, "'%.40s' %s", row->at[i + 1],
					  problem ? problem : "is too large");
	}
	*out = (struct lfb_record){ (enum lfb_op)op, (uint32_t)numbers[0], (uint32_t)numbers[1],
				    numbers[2], numbers[3] };
	return true;
}

static bool emit(const struct reader *reader, uint64_t number)
{
	return trace_emit(reader->trace, reader->latest[number % LATEST], 1, 1);
}

static bool emit_latest(const struct reader *reader)
{
	for (uint64_t back = MIN(reader->count, LATEST); back; back--)
		if (!emit(reader, reader->count - back))
			return false;
	return true;
}

static void mark_as_write(struct reader *reader, const struct lfb_record *record)
{
	for (uint64_t back = 1; back <= MIN(reader->count, LATEST); back++) {
		struct trace_request *request = &reader->latest[(reader->count - back) % LATEST];

		if (request->file == record->file && request->page == record->page) {
			request->write = true;
			return;
		}
	}
}

static bool take(struct reader *reader, const struct lfb_record *record)
{
	if (record->op == LFB_OP_DROPPED)
		reader->trace->recorded.dropped = record->value;
	if (record->op == LFB_OP_DIRTY)
		mark_as_write(reader, record);
	if (record->op == LFB_OP_READ || record->op == LFB_OP_PIN || record->op == LFB_OP_NEXT) {
		if (reader->count >= LATEST && !emit(reader, reader->count))
			return false;
		reader->latest[reader->count++ % LATEST] =
			(struct trace_request){ record->file, record->page, false };
	}
	return !reader->trace->take_call || reader->trace->take_call(reader->trace, record);
}

static bool names_the_columns(const struct row *row)
{
	char *joined = row->filled == FIELDS ? g_strjoin(",", row->at[0], row->at[1], row->at[2],
							 row->at[3], row->at[4], NULL)
					     : NULL;
	bool names = g_strcmp0(joined, LFB_TRACE_COLUMNS) == 0;

	g_free(joined);
	return names;
}

static bool read_rows(struct reader *reader, struct source *source)
{
	const struct row *row = &reader->fields.row;
	struct trace *trace = reader->trace;
	struct lfb_record record = { 0 };
	struct line line;

	if (!line_read(source, &line) || !read_settings(trace, &reader->fields, line))
		return false;
	while (line_read(source, &line)) {
		if (!line.text)
			return emit_latest(reader);
		if (!line.text[strspn(line.text, " \t,")])
			continue;
		fields_split_alone(&reader->fields, &line, ',');
		if (!reader->count && names_the_columns(row))
			continue;
		/* The host's exit, or a full disk, can cut the last write short. */
		if (row->filled < FIELDS && line.text + line.size == source->end) {
			trace_note(trace, "its last row is cut short, and left out");
			continue;
		}
		if (!parse_row(trace, row, &record) || !take(reader, &record))
			return false;
	}
	return false;
}

bool recorded_read(struct trace *trace, struct source *source)
{
	struct reader *reader = must_calloc(1, sizeof(*reader));
	const struct recorded_pool *pool = &trace->recorded;

	reader->trace = trace;
	bool ok = read_rows(reader, source);

	trace_note(trace, "recorded by a pool of %" PRIu64 " pages", pool->frames);
	if (pool->dropped)
		trace_note(trace,
			   "it dropped %" PRIu64 " records, so only plain requests are played",
			   pool->dropped);
	fields_free(&reader->fields);
	free(reader);
	return ok;
}
