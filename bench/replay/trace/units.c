/*
 * units.c - Whether a trace counts in bytes, sectors or pages, and which pages a request touches.
 *
 * A flag decides, or else the column's name, or else its values. Devices move whole sectors,
 * so a count of bytes is nearly always a multiple of 512, and a count of sectors seldom.
 */
#include "replay/trace/units.h"

#include <inttypes.h>

enum {
	UNKNOWN = 0,
	BYTES = 1,
	SECTORS = TRACE_SECTOR_BYTES,
	LARGEST_PAGE = 1 << 14, /* A larger size is as likely a run of pages. */
	ROWS_TO_SEE_AN_ODD_PAGE = 16,
	MOST_SECTORS = 1 << 16, /* In one command to a disk. */
};

static bool all_aligned(const struct column *column)
{
	return column->facts.aligned == column->facts.numbers;
}

static bool looks_like_bytes(const struct column *size)
{
	const struct facts *facts = &size->facts;

	return all_aligned(size) || facts->most > MOST_SECTORS ||
	       (2 * facts->aligned >= facts->numbers && facts->most >= TRACE_PAGE_BYTES);
}

static uint64_t named_unit(const struct column *column, uint64_t page_bytes)
{
	if (kind_is(column->kind, KIND(BYTE) | KIND(BYTES)))
		return BYTES;
	if (kind_is(column->kind, KIND(SECTOR) | KIND(SECTORS)))
		return SECTORS;
	if (column->kind == KIND_KILOBYTES)
		return 1 << 10;
	if (column->kind == KIND_MEGABYTES)
		return 1 << 20;
	return column->kind == KIND_PAGES ? page_bytes : UNKNOWN;
}

static uint64_t given_unit(uint64_t unit, uint64_t page_bytes)
{
	return unit == UNIT_PAGES ? page_bytes : unit;
}

/* Tencent's block traces count in sectors, though their names do not say so. */
static bool is_tencent(const struct columns *columns)
{
	static const char *const names[] = { "timestamp", "offset", "size", "iotype", "volumeid" };

	if (columns->end - columns->all != G_N_ELEMENTS(names))
		return false;
	for (size_t i = 0; i < G_N_ELEMENTS(names); i++)
		if (!name_same(columns->all[i].name, names[i]))
			return false;
	return columns->all[3].facts.names == 0;
}

static uint64_t guess_offset_unit(const struct columns *columns, const GArray *sample,
				  const struct units *units)
{
	const struct column *page = columns->of[ROLE_PAGE], *size = columns->of[ROLE_SIZE];

	if (page->kind != KIND_OFFSET) {
		bool is_run = size && (kind_is(size->kind, KIND(BLOCKS) | KIND(COUNT)) ||
				       units->size == units->page);

		return !size || is_run ? units->page : UNKNOWN;
	}
	if (!size)
		return all_aligned(page) ? BYTES : UNKNOWN;
	if (is_tencent(columns) && !(all_aligned(page) && looks_like_bytes(size)))
		return looks_like_bytes(size) ? UNKNOWN : SECTORS;
	if (units->size ? units->size != BYTES : !looks_like_bytes(size))
		return UNKNOWN;
	/* Sizes in bytes often go with offsets in sectors. */
	if (sample_sequels(sample, page->index, size->index, SECTORS) >
	    sample_sequels(sample, page->index, size->index, BYTES))
		return UNKNOWN;
	return 2 * page->facts.aligned > page->facts.numbers || !all_aligned(size) ? BYTES
										   : UNKNOWN;
}

static uint64_t guess_size_unit(const struct column *page, const struct column *size,
				const struct units *units)
{
	if (size->kind == KIND_BLOCKS)
		return units->offset == BYTES ? UNKNOWN : units->offset;
	if (size->kind == KIND_COUNT && units->offset != BYTES)
		return units->offset;
	if (looks_like_bytes(size))
		return BYTES;
	/* Requests that all start at a sector are not a few bytes long. */
	if (units->offset == BYTES)
		return all_aligned(page) && page->facts.most && size->facts.most < SECTORS ? UNKNOWN
											   : BYTES;
	return units->offset == SECTORS ? SECTORS : UNKNOWN;
}

/* Page numbers that all have one size, a page's, need no unit. */
static bool is_page_size(const struct column *page, const struct column *size)
{
	const struct facts *facts = &size->facts;

	/* Blocks that are never odd are smaller than their requests: sectors, perhaps. */
	if (facts->most > 1 && page->facts.numbers >= ROWS_TO_SEE_AN_ODD_PAGE && !page->facts.odd)
		return false;
	return page->kind != KIND_OFFSET && facts->least == facts->most &&
	       (facts->most == 1 ||
		(facts->most && facts->most <= LARGEST_PAGE && all_aligned(size)));
}

static void note_unit(struct trace *trace, const char *what, uint64_t unit, uint64_t page_bytes)
{
	if (unit == page_bytes)
		trace_note(trace, "%s in pages", what);
	else if (unit == BYTES)
		trace_note(trace, "%s in bytes", what);
	else
		trace_note(trace, "%s in units of %" PRIu64 " bytes", what, unit);
}

static void note(struct trace *trace, const struct units *units)
{
	if (units->offset != units->page || (units->size && units->size != units->page)) {
		trace_note(trace, "pages of %" PRIu64 " bytes", units->page);
		note_unit(trace, "offsets", units->offset, units->page);
	}
	if (units->size)
		note_unit(trace, "sizes", units->size, units->page);
	else
		trace_note(trace, "one page a request");
}

static struct units start_units(const struct trace *trace)
{
	const struct trace_choices *choices = &trace->choices;
	uint64_t page = choices->page_bytes ? choices->page_bytes : TRACE_PAGE_BYTES;

	return (struct units){ page, given_unit(choices->offset_unit, page),
			       given_unit(choices->size_unit, page), 0 };
}

/* With no size, an address is a page of its own, unless the user speaks of units. */
static bool keeps_addresses(const struct trace *trace)
{
	return !trace->choices.page_bytes && !trace->choices.offset_unit;
}

struct units units_of_sectors(struct trace *trace)
{
	struct units units = start_units(trace);
	bool whole = trace->choices.ignore_sizes;

	units.offset = whole && keeps_addresses(trace) ? units.page : SECTORS;
	units.size = whole ? 0 : SECTORS;
	note(trace, &units);
	return units;
}

bool units_choose(struct trace *trace, const struct columns *columns, const GArray *sample,
		  struct units *out)
{
	const struct column *page = columns->of[ROLE_PAGE], *size = columns->of[ROLE_SIZE];

	*out = start_units(trace);
	if (trace->format == TRACE_LIS) {
		out->offset = out->size = out->page;
		return true;
	}
	if (page->is_text && (size || out->offset))
		return trace_fail(trace, "column %s has names, which have no size or unit",
				  page->label);
	if (!size)
		out->size = 0;
	else if (!out->size)
		out->size = named_unit(size, out->page);

	if (page->is_text || (!size && keeps_addresses(trace) &&
			      (trace->choices.ignore_sizes || page->kind == KIND_SECTOR)))
		out->offset = out->page;
	if (!out->offset)
		out->offset = named_unit(page, out->page);
	if (!out->offset)
		out->offset = guess_offset_unit(columns, sample, out);
	if (!out->offset && size && is_page_size(page, size)) {
		*out = (struct units){ out->page, out->page, 0, size->facts.most };
		size = NULL;
	}
	if (!out->offset)
		return trace_fail(trace,
				  "the unit of column %s is unknown: give --offset-unit bytes, "
				  "sectors or pages, or --ignore-sizes for a page to each value",
				  page->label);
	if (size && !out->size && !(out->size = guess_size_unit(page, size, out)))
		return trace_fail(trace,
				  "the unit of column %s is unknown: give --size-unit bytes, "
				  "sectors or pages, or --ignore-sizes",
				  size->label);
	note(trace, out);
	return true;
}

bool units_pages(struct trace *trace, const struct units *units, uint64_t offset, uint64_t size,
		 uint64_t *first, uint64_t *pages)
{
	uint64_t start, bytes = 1, last;

	if (units->only_size && size != units->only_size)
		return trace_fail(trace, "the sizes begin to vary, and the unit of the pages is "
					 "unknown: give --offset-unit, or --ignore-sizes");
	/* Page numbers may use all 64 bits, so they never become bytes. */
	if (units->offset == units->page && (!units->size || units->size == units->page)) {
		*first = offset;
		*pages = units->size ? size : 1;
		return true;
	}
	if (__builtin_mul_overflow(offset, units->offset, &start) ||
	    (units->size && __builtin_mul_overflow(size, units->size, &bytes)) ||
	    __builtin_add_overflow(start, bytes ? bytes - 1 : 0, &last))
		return trace_fail(trace, "the request's last byte does not fit in 64 bits");
	*first = start / units->page;
	*pages = bytes ? last / units->page - *first + 1 : 0;
	return true;
}
