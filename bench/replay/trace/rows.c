/* rows.c - Turn a table's rows into requests. */
#include "replay/trace/rows.h"

#include <string.h>

#include "replay/trace/values.h"

static const char *value_of(const struct row *row, const struct column *column)
{
	return column->index < row->count ? row->at[column->index] : "";
}

/* Leaves @out as it is if there is no such column. */
static bool read_number(struct rows *rows, const struct row *row, const struct column *column,
			const char *what, uint64_t *out)
{
	const char *problem = column ? value_number(value_of(row, column), out) : NULL;

	return !problem ||
	       trace_fail(rows->trace, "the %s \"%.40s\" %s", what, value_of(row, column), problem);
}

/* A size such as 64k or 0.5 comes out in bytes, and @units then says so. */
static bool read_size(struct rows *rows, const struct row *row, struct units *units, uint64_t *out)
{
	const struct column *column = rows->columns.of[ROLE_SIZE];
	const char *problem = column ? value_number(value_of(row, column), out) : NULL;
	/* Nobody asks for a part of a sector or of a page. */
	bool divides = units->size != TRACE_SECTOR_BYTES && units->size != units->page;

	if (!problem)
		return true;
	if (!divides || !value_bytes(value_of(row, column), units->size, out))
		return trace_fail(rows->trace,
				  "the size \"%.40s\" %s; see --size-unit and --ignore-sizes",
				  value_of(row, column), problem);
	units->size = 1;
	return true;
}

static bool read_name(struct rows *rows, const char *what, const char *text, uint64_t *out)
{
	if (!*text || value_is_lost(text))
		return trace_fail(rows->trace, "the %s \"%.40s\" is %s", what, text,
				  *text ? "a value that a spreadsheet has lost" : "empty");
	*out = GPOINTER_TO_SIZE(g_hash_table_lookup(rows->names, text));
	if (!*out) {
		*out = g_hash_table_size(rows->names) + 1;
		g_hash_table_insert(rows->names, g_strdup(text), GSIZE_TO_POINTER(*out));
	}
	return true;
}

static bool read_page(struct rows *rows, const struct row *row, uint64_t *out)
{
	const struct column *column = rows->columns.of[ROLE_PAGE];
	const char *text = value_of(row, column), *problem, *advice;

	if (column->is_text || !*text)
		return read_name(rows, "page", text, out);
	problem = value_number(text, out);
	if (!problem && column->kind == KIND_KEY && value_is_padded(text))
		problem = "has a leading zero";
	if (!problem)
		return true;
	if (value_is_lost(text))
		advice = "";
	else if (kind_is(column->kind, ADDRESS_KINDS) || rows->columns.of[ROLE_SIZE])
		advice = "; hexadecimal is not read without 0x; for a page to each value, give "
			 "--text-keys with --ignore-sizes";
	else
		advice = "; for names, give --text-keys";
	return trace_fail(rows->trace, "the page \"%.40s\" %s%s", text, problem, advice);
}

/* Names may come among numbers, as 16384_fsm after 16384. The top bit keeps the two apart. */
static bool read_file_part(struct rows *rows, const char *text, bool is_text, uint64_t *out)
{
	const uint64_t named = UINT64_C(1) << 63;

	if (!is_text && !value_number(text, out) && *out < named && !value_is_padded(text))
		return true;
	if (!read_name(rows, "file", text, out))
		return false;
	*out |= is_text ? 0 : named;
	return true;
}

static bool read_file(struct rows *rows, const struct row *row, uint64_t *file)
{
	bool first = true;
	uint64_t part = 0;

	for (const struct column *column = rows->columns.all; column < rows->columns.end;
	     column++) {
		if (column->role != ROLE_FILE)
			continue;
		if (!read_file_part(rows, value_of(row, column), column->is_text, &part))
			return false;
		*file = first ? part : numbering_get(&rows->files, *file, part);
		first = false;
	}
	return true;
}

static enum op read_op(const struct rows *rows, const char *text)
{
	const char *write_ops = rows->trace->choices.write_ops;
	enum kind kind = rows->columns.of[ROLE_OP]->kind;
	enum op op;

	if (write_ops && *text)
		return value_is_among(text, write_ops) ? OP_WRITE : OP_READ;
	if (kind == KIND_OP_LETTERS)
		return value_op_letters(text);
	if (!rows->ops_are_digits && !kind_is(kind, KIND(IS_WRITE) | KIND(IS_READ)))
		return value_op(text);
	op = value_op_flag(text);
	if (kind == KIND_IS_READ && op != OP_UNKNOWN)
		return op == OP_READ ? OP_WRITE : OP_READ;
	return op;
}

/* A column that differs between two requests for one page may be part of the page's name. */
static bool watch(struct rows *rows, const struct row *row, uint64_t file, uint64_t page_no)
{
	uint32_t page = numbering_get(&rows->watched_pages, file, page_no);
	uint64_t hash = 0;

	for (const struct column *column = rows->columns.all; column < rows->columns.end; column++)
		if (column->role == ROLE_WATCHED)
			hash = hash * UINT32_MAX + g_str_hash(value_of(row, column));
	if (page == rows->watched_values->len)
		g_array_append_val(rows->watched_values, hash);
	if (g_array_index(rows->watched_values, uint64_t, page) == hash)
		return true;

	g_autofree char *list = columns_list(&rows->columns, ROLE_WATCHED);

	if (rows->header->from != HEADER_NONE)
		return trace_fail(rows->trace,
				  "one page comes with different values in unused column %.200s: "
				  "give an op to --op-column and a size to --size-column; list all "
				  "that name the file in --file-column, or give it none",
				  list);
	/* Without a header, the user has placed the columns by hand. */
	trace_note(rows->trace,
		   "column %.180s varies for one page: if it is a file, an op or a size, give "
		   "--file-column, --op-column or --size-column",
		   list);
	rows->columns.of[ROLE_WATCHED] = NULL;
	return true;
}

/* Other steps of a request; and pg_buffercache's buffers that hold no page. */
static bool is_no_request(const struct columns *columns, const struct row *row)
{
	const struct column *event = columns->of[ROLE_EVENT], *page = columns->of[ROLE_PAGE];

	if (event)
		return *value_of(row, event) != columns->event;
	return !*value_of(row, page) && name_same(page->name, "relblocknumber") &&
	       columns->of[ROLE_FILE] && !*value_of(row, columns->of[ROLE_FILE]);
}

/* A .lis has nothing else to show that it is one. */
static bool check_lis(struct rows *rows, const struct row *row)
{
	uint64_t unused;

	if (rows->trace->format != TRACE_LIS || rows->header->from != HEADER_LAYOUT)
		return true;
	return read_number(rows, row, &rows->columns.all[2], "field", &unused) &&
	       read_number(rows, row, &rows->columns.all[3], "field", &unused);
}

bool rows_take(struct rows *rows, const struct row *row)
{
	struct column *const *of = rows->columns.of;
	uint64_t offset = 0, size = 0, pages = 0, repeats = 1;
	struct trace_request request = { 0 };
	struct units units = rows->units;
	enum op op = of[ROLE_OP] ? read_op(rows, value_of(row, of[ROLE_OP])) : OP_READ;

	if (op == OP_NONE || is_no_request(&rows->columns, row)) {
		rows->skipped++;
		return true;
	}
	if (!read_page(rows, row, &offset) || !read_file(rows, row, &request.file) ||
	    !read_size(rows, row, &units, &size) ||
	    !read_number(rows, row, of[ROLE_COUNT], "count", &repeats) || !check_lis(rows, row))
		return false;
	if (op == OP_UNKNOWN)
		return trace_fail(rows->trace,
				  "the op \"%.40s\" is neither a read nor a write; list the writes "
				  "in --write-ops, or give --op-column none",
				  value_of(row, of[ROLE_OP]));
	if (!units_pages(rows->trace, &units, offset, size, &request.page, &pages))
		return false;
	request.write = op == OP_WRITE;
	rows->skipped += !pages || !repeats;
	if (!trace_emit(rows->trace, request, pages, repeats))
		return false;
	for (uint64_t i = 0; i < pages && of[ROLE_WATCHED]; i++)
		if (!watch(rows, row, request.file, request.page + i))
			return false;
	return true;
}

bool rows_start(struct rows *rows, struct trace *trace, const struct header *header,
		const GArray *sample)
{
	const struct column *op;

	rows->trace = trace;
	rows->header = header;
	rows->names = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
	rows->watched_values = g_array_new(FALSE, FALSE, sizeof(uint64_t));
	if (!columns_choose(trace, header, sample, &rows->columns))
		return false;
	columns_note(trace, &rows->columns);
	if (rows->columns.event)
		trace_note(trace, "only %c events count", rows->columns.event);

	op = rows->columns.of[ROLE_OP];
	rows->ops_are_digits = op && op->facts.numbers == op->facts.filled && op->facts.most <= 1;
	if (rows->ops_are_digits && op->kind != KIND_IS_READ && !trace->choices.write_ops)
		trace_note(trace, "op 1 is a write (if not, give --write-ops 0)");
	return units_choose(trace, &rows->columns, sample, &rows->units);
}

void rows_free(struct rows *rows)
{
	if (!rows->trace)
		return;
	g_free(rows->columns.all);
	g_hash_table_unref(rows->names);
	g_array_unref(rows->watched_values);
	numbering_free(&rows->files);
	numbering_free(&rows->watched_pages);
}
