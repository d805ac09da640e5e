/*
 * text.c - Read a table: txt, lis or csv.
 *
 * The first rows are held back, so that columns can be judged by their values too.
 * Blank lines and comments may stand anywhere; every other line must be sound.
 */
#include "replay/trace/text.h"

#include <string.h>

#include "replay/trace/blkparse.h"
#include "replay/trace/rows.h"
#include "replay/trace/values.h"

struct table {
	struct trace *trace;
	struct source *source;
	struct line line;
	struct header header;
	struct rows rows;
	GArray *sample;
	/* Of the rows so far that have no comment's mark. */
	bool has_plain_row, starts_with_digit, has_number;
	uint64_t comments_like_rows;
	struct fields fields;
};

static bool fits(const struct table *table, const struct row *row)
{
	return row->count >= table->header.least && row->filled <= table->header.most;
}

/* Files that were joined may each have brought one. */
static bool repeats_header(const struct table *table, const struct row *row)
{
	const struct row *names = &table->header.names;

	if (table->header.from < HEADER_COMMENT || row->filled != names->filled)
		return false;
	for (size_t i = 0; i < row->filled; i++)
		if (g_ascii_strcasecmp(row->at[i] + (i ? 0 : strspn(row->at[i], "# ")),
				       names->at[i]))
			return false;
	return true;
}

/* Splits the row that starts at the current line. */
static bool split_row(struct table *table)
{
	struct trace *trace = table->trace;
	struct row *row = &table->fields.row;
	enum split split;

	row->line = trace->place;
	while ((split = fields_split(&table->fields, &table->line)) == SPLIT_OPEN_QUOTE) {
		if (!line_read(table->source, &table->line))
			return false;
		if (!table->line.text)
			break;
	}
	if (split == SPLIT_DONE && fits(table, row))
		return true;
	trace->place = row->line;
	if (split == SPLIT_DONE)
		return trace_fail(trace, "too %s fields: %zu for %zu%s",
				  row->count < table->header.least ? "few" : "many",
				  row->count < table->header.least ? row->count : row->filled,
				  table->header.most,
				  trace->format == TRACE_CSV ? "" : "; see --format");
	if (split == SPLIT_TOO_WIDE)
		return trace_fail(trace, "more than the limit of %d columns", TRACE_MAX_COLUMNS);
	return trace_fail(trace, "a quote is %s",
			  split == SPLIT_BAD_QUOTE ? "out of place" : "not closed");
}

/* A name may start with # or //, so a line is a comment only if it cannot be a row. */
static bool is_comment(struct table *table, const char *after_mark)
{
	const struct row *row = &table->fields.row;
	const char *first = table->header.names.count ? table->header.names.at[0] : "";
	bool is_row;

	fields_split_alone(&table->fields, &table->line, table->header.delimiter);
	if (!fits(table, row) || !*after_mark)
		return true;
	if (table->trace->choices.text_keys || (table->has_plain_row && !table->starts_with_digit))
		is_row = table->header.most == 1 || !table->has_number || row_has_number(row);
	else if (table->header.most == 1)
		is_row = name_kind(first) == KIND_KEY &&
			 (!table->has_plain_row || !table->has_number);
	else
		is_row = !g_ascii_isdigit(*after_mark) && row_has_number(row);
	if (is_row && !g_ascii_isspace(*after_mark))
		return false;
	table->comments_like_rows += table->header.most > 1 && row_has_number(row);
	return true;
}

/* Whether the current line held a row, in @found. */
static bool read_row(struct table *table, bool *found)
{
	const char *text = table->line.text, *after_mark = line_after_mark(text);
	const struct row *row = &table->fields.row;

	*found = false;
	if (header_skips(table->trace, &table->header, text) ||
	    (after_mark && is_comment(table, after_mark)))
		return true;
	if (!split_row(table))
		return false;
	*found = row->count && !repeats_header(table, row);
	if (row->count && !*found && header_lists_keys(table->trace, &table->header)) {
		*found = table->trace->choices.text_keys;
		if (!*found && !table->has_number)
			return trace_fail(table->trace,
					  "the header again, or a key? If a key, give "
					  "--text-keys; if not, delete the line");
	}
	if (*found && !after_mark) {
		table->has_number |= !table->has_plain_row && row_has_number(row);
		table->has_plain_row = true;
		table->starts_with_digit &= g_ascii_isdigit(*row->at[0]);
	}
	return true;
}

static bool take_row(struct table *table, const struct row *row)
{
	uint64_t place = table->trace->place;

	table->trace->place = row->line;
	if (!rows_take(&table->rows, row))
		return false;
	table->trace->place = place;
	return true;
}

static void clear_row(void *row)
{
	g_strfreev(((struct row *)row)->at);
}

/* From the current line on. */
static bool read_sample(struct table *table)
{
	size_t bytes = 0;
	bool found;

	while (table->line.text && table->sample->len < SAMPLE_ROWS && bytes < SAMPLE_BYTES) {
		if (!read_row(table, &found))
			return false;
		if (found) {
			struct row copy = row_copy(&table->fields.row);

			g_array_append_val(table->sample, copy);
			bytes += table->fields.row_bytes;
		}
		if (table->line.text && !line_read(table->source, &table->line))
			return false;
	}
	return true;
}

/* With a column given by position, a first row of nothing but names would pass for a header. */
static bool check_header(const struct table *table)
{
	const struct row *names = &table->header.names;
	size_t page = header_position(table->trace->choices.columns[ROLE_PAGE]);

	if (table->header.from != HEADER_PLAIN || page >= names->count ||
	    name_kind(names->at[page]) != KIND_UNKNOWN ||
	    row_has_number(&g_array_index(table->sample, struct row, 0)))
		return true;
	return trace_fail(table->trace,
			  "a header or a row? If a header, give --page-column a name; "
			  "if a row, put a header above it");
}

static bool take_sample(struct table *table)
{
	struct trace *trace = table->trace;
	const struct row *rows = &g_array_index(table->sample, struct row, 0);
	uint64_t place = trace->place;

	trace->place = table->header.names.line ? table->header.names.line : rows[0].line;
	if (!check_header(table) || !rows_start(&table->rows, trace, &table->header, table->sample))
		return false;
	trace->place = place;
	for (size_t i = 0; i < table->sample->len; i++)
		if (!take_row(table, &rows[i]))
			return false;
	return true;
}

static bool read_table(struct table *table)
{
	bool found;

	if (!header_find(table->source, &table->line, &table->fields, &table->header))
		return false;
	if (table->line.text && table->header.from != HEADER_PLAIN &&
	    blkparse_is_event(table->line.text))
		return blkparse_read(table->source, &table->line);
	fields_start(&table->fields, table->header.delimiter);
	if (!read_sample(table) || (table->sample->len && !take_sample(table)))
		return false;
	while (table->line.text)
		if (!read_row(table, &found) || (found && !take_row(table, &table->fields.row)) ||
		    !line_read(table->source, &table->line))
			return false;
	/* A number a line leaves nothing to check. */
	if (table->header.from == HEADER_NONE && table->header.most == 1 &&
	    !table->trace->choices.offset_unit)
		table->trace->notes[0] = '\0';
	trace_note_skipped(table->trace, "rows that ask for no page", table->rows.skipped);
	trace_note_skipped(table->trace, "comments that look like rows", table->comments_like_rows);
	return true;
}

bool text_read(struct trace *trace, struct source *source)
{
	struct table *table = g_new0(struct table, 1);
	bool ok;

	table->trace = trace;
	table->source = source;
	table->starts_with_digit = true;
	table->sample = g_array_new(FALSE, FALSE, sizeof(struct row));
	g_array_set_clear_func(table->sample, clear_row);
	ok = read_table(table);
	rows_free(&table->rows);
	fields_free(&table->fields);
	g_strfreev(table->header.names.at);
	g_array_unref(table->sample);
	g_free(table);
	return ok;
}
