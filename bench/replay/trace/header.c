/*
 * header.c - Find what stands above a table's rows: titles, comments, and perhaps a header.
 *
 * A line that could be a damaged row is never taken for a title.
 */
#include "replay/trace/header.h"

#include <fnmatch.h>
#include <string.h>

#include "replay/trace/blkparse.h"
#include "replay/trace/values.h"

#define PADDING " \t,;|\""

struct search {
	struct trace *trace;
	struct line *line;
	struct fields *fields;
	struct header *header;
	size_t known; /* How many of the header's names mean something. */
	uint64_t first_title;
	const char *foreign; /* The form, if a line shows one that is no table. */
	/* The last line that was skipped, and the last of them that starts like a row. */
	struct row title, suspect;
};

/* ---- Kinds of line ----------------------------------------------------- */

bool line_is_filler(const char *text)
{
	/* Nearly every row is known by its first byte, or is too plain for a count of rows. */
	if (g_ascii_isalpha(*text) || (g_ascii_isdigit(*text) && !strchr(text, ' ')))
		return false;
	if (g_str_has_prefix(text, "```"))
		return true;
	text += strspn(text, PADDING);
	if (!text[strspn(text, PADDING "-=+:")] && (strstr(text, "--") || strstr(text, "==")))
		return true;
	if (strstr(text, " row"))
		return fnmatch("@([(]+([0-9]) row?(s)[)]*( )|+([0-9]) row?(s) in set*)", text,
			       FNM_EXTMATCH) == 0;
	text += *text == '*';
	return !text[strspn(text, PADDING)];
}

bool header_lists_keys(const struct trace *trace, const struct header *header)
{
	if (header->most != 1 || !header->names.count)
		return header->most <= 1 && trace->choices.text_keys;
	return trace->choices.text_keys || name_kind(header->names.at[0]) == KIND_KEY;
}

bool header_skips(const struct trace *trace, const struct header *header, const char *text)
{
	if (!line_is_filler(text))
		return false;
	text += strspn(text, PADDING);
	return !*text || strcspn(text, PADDING) > 2 || *text == '(' || g_ascii_isdigit(*text) ||
	       !header_lists_keys(trace, header);
}

const char *line_after_mark(const char *text)
{
	if (g_ascii_isalnum(*text))
		return NULL;
	text += strspn(text, " \t\"");
	if (*text == '#') {
		g_autofree char *first = g_strndup(text, strcspn(text, PADDING));

		return value_is_lost(first) ? NULL : text + 1;
	}
	return g_str_has_prefix(text, "//") ? text + 2 : NULL;
}

/* A title starts with a word, or has no digit in its first field. */
static bool is_title(const char *text)
{
	size_t first;

	text += strspn(text, PADDING);
	first = strcspn(text, PADDING);
	return strcspn(text, "0123456789") >= first ||
	       (g_ascii_isalpha(text[0]) && g_ascii_isalpha(text[1]));
}

/* The likeliest delimiter that this line has outside quotes. */
static char find_delimiter(const struct trace *trace, const char *line)
{
	g_autofree char *text = g_strstrip(g_strdup(line));
	size_t counts[256] = { 0 };
	bool quoted = false;
	char best = ',';

	for (const char *c = text; *c; c++) {
		quoted ^= *c == '"';
		counts[(unsigned char)*c] += !quoted;
	}
	for (const char *c = ";|"; *c; c++)
		if (counts[(unsigned char)*c] > counts[(unsigned char)best])
			best = *c;
	/* Tabs and spaces may be mere padding, so any other mark beats them. */
	if (counts[(unsigned char)best])
		return best;
	if (counts['\t'] && trace->format != TRACE_LIS)
		return '\t';
	return counts[' '] || counts['\t'] ? ' ' : ',';
}

/* ---- The header -------------------------------------------------------- */

size_t header_position(const char *choice)
{
	uint64_t position;

	return choice && !value_number(choice, &position) ? (size_t)position - 1 : SIZE_MAX;
}

/* How many of the row's fields are names that mean something; 0 unless it can be a header. */
static size_t header_score(const struct trace *trace, const struct row *row)
{
	const char *choice = trace->choices.columns[ROLE_PAGE];
	unsigned kinds = 0;
	size_t known = 0;
	bool chosen = header_position(choice) < row->filled && !row_has_number(row);

	for (size_t i = 0; i < row->filled; i++) {
		enum kind kind = *row->at[i] ? name_kind(row->at[i]) : KIND_UNKNOWN;

		kinds |= 1u << kind;
		known += kind != KIND_UNKNOWN;
		chosen |= choice && header_position(choice) == SIZE_MAX &&
			  name_same(choice, row->at[i]);
	}
	if (choice)
		return chosen ? known + 1 : 0;
	if (trace->format == TRACE_LIS && !(kinds & (KIND(COUNT) | KIND(BLOCKS) | KIND(SIZE))))
		return 0;
	if (trace->format == TRACE_LIS)
		kinds |= kinds & KIND(START) ? KIND(PAGE) : 0;
	/* A row may hold a word such as "block", too. */
	return kinds & PAGE_KINDS && (known > 1 || !row_has_number(row)) ? known : 0;
}

/* Splits the current line, and scores it as a header. */
static size_t split_and_score(struct search *search, const char *after_mark)
{
	struct fields *fields = search->fields;
	struct line line = *search->line;
	size_t score;

	if (after_mark && *line.text != '"') {
		line.size -= (size_t)(after_mark - line.text);
		line.text += after_mark - line.text;
	}
	fields_split_alone(fields, &line, find_delimiter(search->trace, line.text));
	fields->row.line = search->trace->place;
	score = header_score(search->trace, &fields->row);
	if (fields->delimiter != ' ')
		return score;

	/* Spaces may also lie within one name, or between the words of a title. */
	fields_split_alone(fields, &line, ',');
	if (header_position(search->trace->choices.columns[ROLE_PAGE]) == SIZE_MAX &&
	    header_score(search->trace, &fields->row))
		return 1;
	fields_split_alone(fields, &line, ' ');
	return 2 * score > fields->row.filled || (search->trace->format == TRACE_LIS && !after_mark)
		       ? score
		       : 0;
}

/* A title may look like a header, so a better one wins. A comment yields to a plain line. */
static bool adopt(struct search *search, enum header_from from, size_t known)
{
	struct header *header = search->header;
	const struct row *row = &search->fields->row;

	if (!known || from < header->from)
		return false;
	if (header->from == HEADER_PLAIN && known <= search->known)
		return false;
	g_strfreev(header->names.at);
	*header = (struct header){ from, row_copy(row), row->filled, row->filled,
				   search->fields->delimiter };
	search->known = known;
	return true;
}

/* ---- The first row ----------------------------------------------------- */

static bool fits_header(const struct search *search)
{
	const struct row *row = &search->fields->row;

	return row->count >= search->header->least && row->filled <= search->header->most;
}

/* Whether the current line, which is no header, is meant as the first row. */
static bool is_first_row(const struct search *search, const char *after_mark)
{
	const struct trace *trace = search->trace;
	const struct row *row = &search->fields->row;
	size_t position = header_position(trace->choices.columns[ROLE_PAGE]);
	uint64_t number;

	if (search->header->from == HEADER_PLAIN)
		return true;
	/* If it is a comment after all, the rows' reader drops it. */
	if (after_mark && (!*after_mark || g_ascii_isspace(*after_mark)))
		return false;
	if (after_mark && !trace->choices.text_keys)
		return row->filled > 1 && row_has_number(row) &&
		       (search->header->from == HEADER_COMMENT ? fits_header(search)
							       : position < row->count);
	if (search->header->from == HEADER_COMMENT && fits_header(search) &&
	    (row->filled > 1 || trace->format == TRACE_CSV))
		return true;
	if (position != SIZE_MAX)
		return position < row->count || row_has_number(row);
	if (trace->format != TRACE_CSV || search->header->from == HEADER_COMMENT)
		return trace->choices.text_keys || !is_title(search->line->text);
	if (row->filled == 1 && !search->first_title && !value_number(row->at[0], &number))
		return true;
	return layout_of(row) != NULL;
}

static bool fail_without_header(const struct search *search)
{
	struct trace *trace = search->trace;

	if (search->foreign)
		return trace_fail(trace,
				  "this is %s, which is not read; make a table of it, with a "
				  "header such as file,op,byte_offset,bytes",
				  search->foreign);
	if (trace->choices.columns[ROLE_PAGE])
		return trace_fail(trace, "no header names the column \"%.40s\"",
				  trace->choices.columns[ROLE_PAGE]);
	return trace_fail(trace,
			  "no header names a page column, such as page, block or lbn; give its "
			  "name or position with --page-column, or see --format and --text-keys");
}

static void set_names(struct header *header, const char *names)
{
	char **at = g_strsplit(names, ",", -1);
	size_t count = g_strv_length(at);

	header->from = HEADER_LAYOUT;
	header->names = (struct row){ at, count, count, 0 };
	header->least = header->most = count;
}

static bool do_without_header(struct search *search)
{
	struct trace *trace = search->trace;
	struct header *header = search->header;
	const struct row *row = &search->fields->row;
	const char *choice = trace->choices.columns[ROLE_PAGE];
	/* A line as wide as the rows is a header that we do not know, and may say otherwise. */
	const struct layout *layout = search->title.filled == row->filled ? NULL : layout_of(row);

	g_strfreev(header->names.at);
	*header = (struct header){ .least = row->filled,
				   .most = row->count,
				   .delimiter = search->fields->delimiter };
	if (trace->format == TRACE_LIS) {
		set_names(header, "start,count,ignored,number");
	} else if (layout) {
		set_names(header, layout->names);
		trace_note(trace, "no header, but %s's layout", layout->origin);
	} else if (row->filled <= 1 && !choice) {
		header->least = header->most = 1;
	} else if (header_position(choice) == SIZE_MAX) {
		return fail_without_header(search);
	}
	return true;
}

static bool settle(struct search *search, const char *after_mark)
{
	struct header *header = search->header;
	const struct row *row = &search->fields->row;

	if (search->foreign && header->from != HEADER_PLAIN)
		return fail_without_header(search);
	/* A comment that names a page column, but not these columns, is only a comment. */
	if (header->from == HEADER_COMMENT && !after_mark && !fits_header(search) &&
	    (row->filled == 1 || search->trace->format == TRACE_LIS || layout_of(row) ||
	     header_position(search->trace->choices.columns[ROLE_PAGE]) != SIZE_MAX))
		header->from = HEADER_NONE;
	if (header->from == HEADER_COMMENT && header->most > 1)
		header->delimiter = search->fields->delimiter;
	if (header->from == HEADER_NONE && !do_without_header(search))
		return false;
	if (search->suspect.filled > 1 &&
	    (search->suspect.filled == header->most || header->from == HEADER_LAYOUT)) {
		search->trace->place = search->suspect.line;
		return trace_fail(search->trace,
				  "a row above the others? If it is a title, put # before it");
	}
	return true;
}

bool header_find(struct source *source, struct line *line, struct fields *fields,
		 struct header *out)
{
	struct trace *trace = source->trace;
	struct search search = { .trace = trace, .line = line, .fields = fields, .header = out };

	for (unsigned titles = 0; titles <= TRACE_MAX_TITLES;) {
		if (!line_read(source, line))
			return false;
		if (!line->text || (out->from != HEADER_PLAIN && blkparse_is_event(line->text)))
			break;
		if (header_skips(trace, out, line->text))
			continue;

		const char *after_mark = line_after_mark(line->text);

		if (!after_mark && !search.foreign)
			search.foreign = foreign_form(line->text);
		if (!adopt(&search, after_mark ? HEADER_COMMENT : HEADER_PLAIN,
			   split_and_score(&search, after_mark))) {
			if (is_first_row(&search, after_mark))
				return settle(&search, after_mark);
			if (!after_mark)
				search.title = fields->row;
			if (!after_mark && !is_title(line->text))
				search.suspect = fields->row;
		}
		if (!after_mark && titles++ == 0)
			search.first_title = trace->place;
	}
	if (line->text ? blkparse_is_event(line->text) : !search.first_title || out->from)
		return true;
	trace->place = search.first_title;
	return fail_without_header(&search);
}
