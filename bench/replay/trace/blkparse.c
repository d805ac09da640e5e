/*
 * blkparse.c - Read the events that blkparse prints by default.
 *
 *	8,0  3  1  0.000000000  697  Q  WS 223490 + 8 [kjournald]
 *
 * A request appears at each step on its way, so only one step counts: Q, when it is queued.
 */
#include "replay/trace/blkparse.h"

#include <string.h>

#include "replay/trace/units.h"
#include "replay/trace/values.h"

enum { DEVICE, CPU, SEQUENCE, TIME, PID, STEP, LETTERS, SECTOR, PLUS, SECTORS, COMMAND, WORDS };

bool blkparse_is_event(const char *text)
{
	static GRegex *start;

	if (!start)
		start = g_regex_new("^ *\\d+,\\d+ +\\d+ +\\d+ +\\d+\\.\\d+ +\\d+ +[A-Za-z]{1,2} ",
				    G_REGEX_RAW, 0, NULL);
	return g_regex_match(start, text, 0, NULL);
}

static bool take_event(struct trace *trace, const struct units *units, char *text,
		       uint64_t *skipped)
{
	const char *words[WORDS];
	uint64_t major = 0, minor = 0, sector, sectors, pages;
	struct trace_request request;
	char *rest = NULL, *comma = strchr(text, ',');
	enum op op;

	for (size_t i = 0; i < WORDS; i++) {
		words[i] = strtok_r(i ? NULL : text, " ", &rest);
		words[i] = words[i] ? words[i] : "";
	}
	*comma = '\0';
	op = value_op_letters(words[LETTERS]);
	/* A flush has no sectors before the command's name. */
	if (strcmp(words[STEP], "Q") != 0 || op == OP_NONE || *words[SECTOR] == '[' ||
	    *words[PLUS] == '[') {
		++*skipped;
		return true;
	}
	if (op == OP_UNKNOWN || value_number(words[DEVICE], &major) ||
	    value_number(comma + 1, &minor) || value_number(words[SECTOR], &sector) ||
	    strcmp(words[PLUS], "+") != 0 || value_number(words[SECTORS], &sectors) ||
	    !*words[COMMAND])
		return trace_fail(trace, "a Q event must end like \"WS 223490 + 8 [name]\"");
	request = (struct trace_request){ .file = major << 32 | minor, .write = op == OP_WRITE };
	return units_pages(trace, units, sector, sectors, &request.page, &pages) &&
	       trace_emit(trace, request, pages, 1);
}

bool blkparse_read(struct source *source, struct line *line)
{
	struct trace *trace = source->trace;
	bool in_summary = false;
	uint64_t skipped = 0;
	struct units units;

	for (enum trace_role role = 0; role < TRACE_ROLES; role++)
		if (trace->choices.columns[role])
			return trace_fail(trace, "blkparse's events have no columns to choose");
	trace_note(trace, "blkparse's events, of which Q counts");
	units = units_of_sectors(trace);
	while (line->text) {
		if (blkparse_is_event(line->text)) {
			in_summary = false;
			if (!take_event(trace, &units, line->text, &skipped))
				return false;
		} else if (g_str_has_prefix(line->text, "CPU") ||
			   g_str_has_prefix(line->text, "Input file")) {
			in_summary = true;
		} else if (!in_summary && !line_is_filler(line->text) &&
			   !line_after_mark(line->text)) {
			return trace_fail(trace, "\"%.60s\" is no event of blkparse's", line->text);
		}
		if (!line_read(source, line))
			return false;
	}
	trace_note_skipped(trace, "other events", skipped);
	trace->place = 0;
	return trace->requests ||
	       trace_fail(trace, "no Q event reads or writes; record with blktrace -a queue");
}
