/* columns.c - Which column plays which part, by its name and by its first values. */
#include "replay/trace/columns.h"

#include <string.h>

#include "replay/trace/values.h"

#define SIZE_KINDS                                                                                 \
	(KIND(SIZE) | KIND(BYTES) | KIND(KILOBYTES) | KIND(MEGABYTES) | KIND(SECTORS) |            \
	 KIND(BLOCKS) | KIND(PAGES))

/* With fewer rows, a column of files may rise by chance. */
enum { ROWS_TO_TELL_A_CLOCK = 32 };
/* Seconds since 1970 are past this, and a request's bytes are not. */
enum { BILLION = 1000000000 };

static const char *const role_words[ALL_ROLES] = { "page",  "file",  "op",     "size",
						   "count", "event", "unused", "unused" };

void columns_assign(struct columns *columns, struct column *column, unsigned role)
{
	if (columns->of[column->role] == column)
		columns->of[column->role] = NULL;
	column->role = role;
	columns->of[role] = column;
}

static bool is_free(const struct column *column, unsigned kinds)
{
	return column->role == ROLE_UNUSED && kind_is(column->kind, kinds);
}

static bool is_open(const struct trace *trace, const struct columns *columns, enum trace_role role)
{
	return !trace->choices.columns[role] && !columns->of[role];
}

static bool fail_as_ambiguous(struct trace *trace, unsigned role, const struct column *first,
			      const struct column *second)
{
	return trace_fail(trace, "the %s is ambiguous: column %s or %s; choose with --%s-column",
			  role_words[role], first->label, second->label, role_words[role]);
}

/* ---- The user's choices ------------------------------------------------ */

static bool take_choice(struct trace *trace, struct columns *columns, enum trace_role role,
			const char *choice)
{
	size_t position = header_position(choice);
	struct column *found = NULL;

	for (struct column *column = columns->all; column < columns->end; column++) {
		if (position == SIZE_MAX ? !*column->name || !name_same(choice, column->name)
					 : position != column->index)
			continue;
		if (found)
			return fail_as_ambiguous(trace, role, found, column);
		found = column;
	}
	if (!found)
		return trace_fail(trace, "there is no column \"%.40s\" for --%s-column", choice,
				  role_words[role]);
	if (found->role != ROLE_UNUSED)
		return trace_fail(trace, "column %s cannot be both the %s and the %s", found->label,
				  role_words[found->role], role_words[role]);
	columns_assign(columns, found, role);
	return true;
}

static bool take_choices(struct trace *trace, struct columns *columns)
{
	for (enum trace_role role = 0; role < TRACE_ROLES; role++) {
		const char *choice = trace->choices.columns[role];

		if (!choice || (role != ROLE_PAGE && value_is_among(choice, "none")))
			continue;

		g_auto(GStrv) items = g_strsplit(choice, ",", role == ROLE_FILE ? -1 : 1);

		for (char **item = items; *item; item++)
			if (!take_choice(trace, columns, role, *item))
				return false;
	}
	return true;
}

/* ---- Our own ----------------------------------------------------------- */

/* Gives an open @role to the one free column of these kinds, if there is one. */
static bool pick(struct trace *trace, struct columns *columns, enum trace_role role, unsigned kinds)
{
	if (!is_open(trace, columns, role))
		return true;
	for (struct column *column = columns->all; column < columns->end; column++) {
		if (!is_free(column, kinds))
			continue;
		if (columns->of[role])
			return fail_as_ambiguous(trace, role, columns->of[role], column);
		columns_assign(columns, column, role);
	}
	return true;
}

static bool always_rises(const struct facts *facts)
{
	return facts->numbers == facts->filled && facts->rises + 1 == facts->numbers;
}

/* "id" is the page only if it is no row number, and nothing else could be. */
static bool check_id(struct trace *trace, const struct columns *columns)
{
	const struct column *page = columns->of[ROLE_PAGE];

	if (page->kind != KIND_ID || trace->choices.columns[ROLE_PAGE] ||
	    columns->all + 1 == columns->end)
		return true;
	for (struct column *column = columns->all; column < columns->end; column++)
		if (is_free(column, KIND(UNKNOWN) | KIND(PATH) | KIND(START)) &&
		    column->facts.ops < column->facts.filled)
			return fail_as_ambiguous(trace, ROLE_PAGE, page, column);
	return !always_rises(&page->facts) ||
	       trace_fail(trace, "column %s may number the rows; name the page with --page-column",
			  page->label);
}

static bool choose_page(struct trace *trace, struct columns *columns)
{
	unsigned plain = KIND(PAGE) | KIND(KEY) | KIND(SECTOR) | KIND(BYTE);

	/* Beside a page an offset lies within it, but beside a key it may choose the page. */
	for (struct column *column = columns->all; column < columns->end; column++)
		plain |= column->kind == KIND_KEY ? KIND(OFFSET) : 0;
	if (!pick(trace, columns, ROLE_PAGE, plain) ||
	    !pick(trace, columns, ROLE_PAGE, KIND(OFFSET)) ||
	    !pick(trace, columns, ROLE_PAGE, columns->all + 1 == columns->end ? ~0u : KIND(ID)))
		return false;
	if (!columns->of[ROLE_PAGE])
		return trace_fail(trace, "no column is left for the page; see --page-column");
	return check_id(trace, columns);
}

static bool choose_files(struct trace *trace, struct columns *columns)
{
	unsigned kinds = KIND(FILE) | KIND(PATH) | KIND(DISK);

	if (trace->choices.columns[ROLE_FILE])
		return true;
	/* A disk is some host's. Its addresses need no file's name, though a trace may give one. */
	for (struct column *column = columns->all; column < columns->end; column++)
		if (column->kind == KIND_DISK &&
		    kind_is(columns->of[ROLE_PAGE]->kind, ADDRESS_KINDS))
			kinds = KIND(FILE) | KIND(DISK) | KIND(HOST);
	for (struct column *column = columns->all; column < columns->end; column++) {
		if (!is_free(column, kinds))
			continue;
		if (columns->of[ROLE_FILE] && name_same(columns->of[ROLE_FILE]->name, column->name))
			return fail_as_ambiguous(trace, ROLE_FILE, columns->of[ROLE_FILE], column);
		columns_assign(columns, column, ROLE_FILE);
	}
	return true;
}

/* Whatever its name, a column of mostly "read" and "write" is the op. Rows refuse the rest. */
static bool pick_op_by_values(struct trace *trace, struct columns *columns)
{
	unsigned kinds = KIND(UNKNOWN) | KIND(TYPE) | KIND(SERIAL) | KIND(TIME) | KIND(ASIDE);
	struct column *best = NULL, *equal = NULL;

	for (struct column *column = columns->all; column < columns->end; column++) {
		if (!is_free(column, kinds) || 2 * column->facts.ops <= column->facts.filled)
			continue;
		if (!best || column->facts.ops > best->facts.ops) {
			best = column;
			equal = NULL;
		} else if (column->facts.ops == best->facts.ops) {
			equal = column;
		}
	}
	if (!best || !is_open(trace, columns, ROLE_OP))
		return true;
	columns_assign(columns, best, ROLE_OP);
	return !equal || fail_as_ambiguous(trace, ROLE_OP, best, equal);
}

static bool choose_op(struct trace *trace, const GArray *sample, struct columns *columns)
{
	for (struct column *column = columns->all; column < columns->end; column++) {
		if (is_free(column, KIND(TYPE) | KIND(UNKNOWN)) && !columns->event &&
		    kind_is(columns->of[ROLE_PAGE]->kind, ADDRESS_KINDS) &&
		    (column->kind == KIND_TYPE || name_same(column->name, "act")) &&
		    (columns->event = sample_event(sample, column->index)))
			columns_assign(columns, column, ROLE_EVENT);
	}
	return pick(trace, columns, ROLE_OP, KIND(OP) | KIND(OP_LETTERS) | KIND(IS_WRITE)) &&
	       pick(trace, columns, ROLE_OP, KIND(IS_READ)) && pick_op_by_values(trace, columns) &&
	       pick(trace, columns, ROLE_OP, KIND(TYPE));
}

/* File numbers rise too, so a clock must also have fractions or count from an epoch. */
static bool runs_like_a_clock(const struct column *column)
{
	const struct facts *facts = &column->facts;

	return facts->filled >= ROWS_TO_TELL_A_CLOCK && !facts->falls &&
	       2 * facts->rises > facts->filled &&
	       (facts->fractions || facts->least >= BILLION || !*column->name);
}

/* If no name says which column is the time, values may. */
static void find_time(struct columns *columns)
{
	for (struct column *column = columns->all; column < columns->end; column++)
		if (column->kind == KIND_TIME)
			return;
	for (struct column *column = columns->all; column < columns->end; column++) {
		if (is_free(column, KIND(UNKNOWN)) && runs_like_a_clock(column)) {
			column->kind = KIND_TIME;
			return;
		}
	}
}

static bool may_be_size(const struct column *column, bool is_address)
{
	const struct facts *facts = &column->facts;
	bool is_amount = facts->numbers + facts->fractions + facts->with_units == facts->filled &&
			 (facts->most > 1 || facts->numbers < facts->filled);

	if (!*column->name || !is_amount ||
	    !is_free(column, KIND(UNKNOWN) | KIND(SERIAL) | KIND(ASIDE)))
		return false;
	/* Beside a page's number, such a name may well tell what the page holds. */
	if (!is_address)
		return column->kind == KIND_UNKNOWN && name_hints_size(column->name) &&
		       !name_same(column->name, "page size");
	if (column->kind == KIND_ASIDE)
		return name_hints_size(column->name) ||
		       (facts->aligned == facts->filled && facts->most < BILLION);
	return column->kind == KIND_UNKNOWN || !always_rises(facts) || facts->least > 1;
}

/* An unused column must not look as if it said how many requests a row is. */
static bool check_amount(struct trace *trace, const struct columns *columns,
			 const struct column *column, bool is_address, bool is_object)
{
	const struct facts *facts = &column->facts;
	bool lacks_size = is_open(trace, columns, ROLE_SIZE) && !trace->choices.ignore_sizes;
	bool lacks_count = is_open(trace, columns, ROLE_COUNT);
	bool is_amount = *column->name && facts->numbers == facts->filled && facts->most > 1;

	if (lacks_count && is_free(column, KIND(COUNT)) && (lacks_size || !is_address))
		return trace_fail(trace,
				  "column %s may count pages or repeats; give it to --size-column "
				  "or --count-column, or give --count-column none",
				  column->label);
	if (lacks_count && is_amount && is_free(column, KIND(TALLY)))
		return trace_fail(
			trace, "column %s may count repeats; give it, or none, to --count-column",
			column->label);
	if (lacks_size && is_amount && is_free(column, KIND(END)))
		return trace_fail(trace,
				  "column %s may end a range, but only sizes are read; "
				  "--ignore-sizes takes the start alone",
				  column->label);
	if (lacks_size && !is_object && may_be_size(column, is_address))
		return trace_fail(trace,
				  "column %s may be the size; give it, or none, to --size-column",
				  column->label);
	return true;
}

static bool choose_amounts(struct trace *trace, struct columns *columns)
{
	const struct column *page = columns->of[ROLE_PAGE];
	bool is_address = kind_is(page->kind, ADDRESS_KINDS) || trace->choices.offset_unit;
	bool is_object =
		!is_address && (kind_is(page->kind, KIND(KEY) | KIND(ID)) || page->is_text);

	if (!pick(trace, columns, ROLE_COUNT, KIND(REPEATS) | (is_object ? KIND(COUNT) : 0)))
		return false;
	if (!is_object && !trace->choices.ignore_sizes &&
	    (!pick(trace, columns, ROLE_SIZE, SIZE_KINDS) ||
	     !pick(trace, columns, ROLE_SIZE,
		   is_address || page->kind == KIND_START ? KIND(COUNT) : 0)))
		return false;
	if (trace->choices.ignore_sizes && columns->of[ROLE_SIZE])
		columns_assign(columns, columns->of[ROLE_SIZE], ROLE_UNUSED);
	for (struct column *column = columns->all; column < columns->end; column++)
		if (!check_amount(trace, columns, column, is_address, is_object))
			return false;
	return true;
}

static bool numbers_rows(const struct column *column)
{
	return kind_is(column->kind, KIND(SERIAL) | KIND(ID)) && always_rises(&column->facts);
}

static void choose_watched(const struct trace *trace, struct columns *columns)
{
	unsigned kinds = KIND(UNKNOWN) | KIND(SERIAL) | KIND(ID) | KIND(PATH) | KIND(HOST) |
			 KIND(KEY) | (trace->choices.columns[ROLE_OP] ? 0 : KIND(TYPE));

	if (trace->choices.columns[ROLE_FILE])
		return;
	/* Processes share files, disks and caches, but each has a memory of its own. */
	if (!columns->of[ROLE_FILE] &&
	    !kind_is(columns->of[ROLE_PAGE]->kind, KIND(SECTOR) | KIND(KEY)))
		kinds |= KIND(PROCESS);
	for (struct column *column = columns->all; column < columns->end; column++)
		if (is_free(column, kinds) && !numbers_rows(column) &&
		    (!column->facts.ops || column->facts.ops < column->facts.filled))
			columns_assign(columns, column, ROLE_WATCHED);
}

/* A .lis has a start and a count of pages, whatever else its header says. */
static bool choose_for_lis(struct trace *trace, struct columns *columns)
{
	if (!pick(trace, columns, ROLE_PAGE, KIND(START) | KIND(PAGE)) ||
	    !pick(trace, columns, ROLE_SIZE, KIND(COUNT) | KIND(BLOCKS) | KIND(SIZE)))
		return false;
	if (!columns->of[ROLE_PAGE] || !columns->of[ROLE_SIZE])
		return trace_fail(trace, "the header has no start and count; see --format");
	columns->of[ROLE_PAGE]->is_text = false;
	return true;
}

static bool has_names(const struct trace *trace, const struct header *header,
		      const struct column *column)
{
	const struct facts *facts = &column->facts;

	/* An address is a number, unless each value is to be a page of its own. */
	if (kind_is(column->kind, ADDRESS_KINDS))
		return trace->choices.text_keys && trace->choices.ignore_sizes && facts->names;
	if (trace->choices.text_keys || (column->kind == KIND_KEY && facts->padded))
		return true;
	/* Among numbers a few names are damage, and among names a few numbers are names. */
	return 2 * facts->names > facts->filled &&
	       (header->from != HEADER_NONE || trace->choices.columns[ROLE_PAGE]);
}

static void describe(const struct trace *trace, const struct header *header, const GArray *sample,
		     struct column *column)
{
	bool named = column->index < header->names.count;

	column->name = named ? header->names.at[column->index] : "";
	column->kind = named ? name_kind(column->name) : KIND_UNKNOWN;
	column->role = ROLE_UNUSED;
	column->facts = sample_facts(sample, column->index);
	/* A "ts" that keeps falling is no time, but perhaps a tablespace. */
	if (column->kind == KIND_TIME && name_same(column->name, "ts") &&
	    8 * column->facts.falls > column->facts.filled && !column->facts.fractions &&
	    column->facts.least < BILLION)
		column->kind = KIND_UNKNOWN;
	column->is_text = has_names(trace, header, column);
	if (*column->name)
		snprintf(column->label, sizeof(column->label), "%zu (\"%.30s\")", column->index + 1,
			 column->name);
	else
		snprintf(column->label, sizeof(column->label), "%zu", column->index + 1);
}

bool columns_choose(struct trace *trace, const struct header *header, const GArray *sample,
		    struct columns *out)
{
	*out = (struct columns){ .all = g_new0(struct column, header->most) };
	out->end = out->all + header->most;
	for (size_t i = 0; i < header->most; i++) {
		out->all[i].index = i;
		describe(trace, header, sample, &out->all[i]);
	}
	if (trace->format == TRACE_LIS)
		return choose_for_lis(trace, out);
	if (!take_choices(trace, out) || !choose_page(trace, out) || !choose_files(trace, out) ||
	    !choose_op(trace, sample, out))
		return false;
	find_time(out);
	if (!choose_amounts(trace, out))
		return false;
	choose_watched(trace, out);
	return true;
}

char *columns_list(const struct columns *columns, unsigned role)
{
	GString *list = g_string_new(NULL);

	for (struct column *column = columns->all; column < columns->end; column++)
		if (column->role == role || (role == ROLE_UNUSED && column->role == ROLE_WATCHED))
			g_string_append_printf(list, "%s%s", list->len ? ", " : "", column->label);
	return g_string_free(list, FALSE);
}

void columns_note(struct trace *trace, const struct columns *columns)
{
	for (unsigned role = 0; role < ALL_ROLES; role++) {
		g_autofree char *list = columns_list(columns, role);

		if (*list && role != ROLE_WATCHED)
			trace_note(trace, "%s: column %s", role_words[role], list);
	}
}
