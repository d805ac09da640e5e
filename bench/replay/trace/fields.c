/* fields.c - Split a row into fields, with libcsv. */
#include "replay/trace/fields.h"

#include <string.h>

#include "replay/trace/values.h"

static void on_field(void *data, size_t size, void *arg)
{
	struct fields *fields = arg;
	struct row *row = &fields->row;
	const char *text = data;
	char *copy = fields->text + fields->used;

	/* libcsv leaves the spaces that are inside quotes. */
	for (; size && g_ascii_isspace(*text); size--)
		text++;
	while (size && g_ascii_isspace(text[size - 1]))
		size--;
	if ((size == 0 && fields->delimiter == ' ') || row->count++ >= TRACE_MAX_COLUMNS)
		return;
	if (size) {
		memcpy(copy, text, size);
		row->filled = row->count;
	}
	copy[size] = '\0';
	fields->used += size + 1;
	row->at[row->count - 1] = copy;
}

static void on_row(int terminator, void *arg)
{
	struct fields *fields = arg;

	(void)terminator;
	fields->complete = true;
}

void fields_start(struct fields *fields, char delimiter)
{
	csv_free(&fields->parser);
	csv_init(&fields->parser, CSV_STRICT | CSV_REPALL_NL);
	csv_set_delim(&fields->parser, (unsigned char)delimiter);
	fields->row.at = fields->starts;
	fields->delimiter = delimiter;
	fields->complete = true;
}

void fields_free(struct fields *fields)
{
	csv_free(&fields->parser);
}

enum split fields_split(struct fields *fields, const struct line *line)
{
	size_t size = line->size + 1, parsed;

	if (fields->delimiter == ' ')
		for (char *tab = line->text; (tab = strchr(tab, '\t'));)
			*tab = ' ';
	if (fields->complete)
		fields->row.count = fields->row.filled = fields->used = fields->row_bytes = 0;
	fields->complete = false;
	fields->row_bytes += size;
	if (fields->row_bytes > TRACE_MAX_LINE + 1)
		return SPLIT_TOO_LONG;

	line->text[line->size] = '\n';
	parsed = csv_parse(&fields->parser, line->text, size, on_field, on_row, fields);
	line->text[line->size] = '\0';
	if (fields->row.count > TRACE_MAX_COLUMNS)
		return SPLIT_TOO_WIDE;
	if (parsed != size)
		return SPLIT_BAD_QUOTE;
	return fields->complete ? SPLIT_DONE : SPLIT_OPEN_QUOTE;
}

void fields_split_alone(struct fields *fields, const struct line *line, char delimiter)
{
	fields_start(fields, delimiter);
	if (fields_split(fields, line) != SPLIT_DONE)
		fields->row.count = fields->row.filled = 0;
	fields_start(fields, delimiter);
}

struct row row_copy(const struct row *row)
{
	struct row copy = *row;

	copy.at = g_new0(char *, row->count + 1);
	for (size_t i = 0; i < row->count; i++)
		copy.at[i] = g_strdup(row->at[i]);
	return copy;
}

bool row_has_number(const struct row *row)
{
	for (size_t i = 0; i < row->count; i++)
		if (*row->at[i] && !value_is_name(row->at[i]))
			return true;
	return false;
}
