/* trace.c - The formats by name, and what all readers share. */
#include "replay/trace/trace.h"

#include "replay/trace/oracle.h"
#include "replay/trace/recorded.h"
#include "replay/trace/text.h"

#include <glib.h>
#include <inttypes.h>
#include <stdarg.h>
#include <string.h>
#include <strings.h>

static const struct {
	const char *name;
	enum trace_format format;
} format_names[] = {
	{ "txt", TRACE_TXT }, { "lis", TRACE_LIS }, { "arc", TRACE_LIS },
	{ "csv", TRACE_CSV }, { "tsv", TRACE_CSV }, { "oracleGeneral", TRACE_ORACLE_GENERAL },
};

bool trace_format_named(const char *name, enum trace_format *out)
{
	for (size_t i = 0; i < sizeof(format_names) / sizeof(format_names[0]); i++) {
		if (strcasecmp(name, format_names[i].name) == 0) {
			*out = format_names[i].format;
			return true;
		}
	}
	return false;
}

/* The last suffix that names a format decides, as in x.oracleGeneral.bin.zst. */
enum trace_format trace_format_of_path(const char *path)
{
	enum trace_format format = TRACE_TXT;

	for (const char *dot = strchr(basename(path), '.'); dot; dot = strchr(dot + 1, '.')) {
		char suffix[16];

		snprintf(suffix, sizeof(suffix), "%.*s", (int)strcspn(dot + 1, "."), dot + 1);
		trace_format_named(suffix, &format);
	}
	return format;
}

/* A message may quote the trace, whose bytes must not steer a terminal. */
static void make_printable(char *text)
{
	for (char *c = text; *c; c++)
		if (!g_ascii_isprint(*c))
			*c = *c == '\t' ? ' ' : '?';
}

bool trace_fail(struct trace *trace, const char *format, ...)
{
	const char *unit = trace->format == TRACE_ORACLE_GENERAL ? "record" : "line";
	char place[40] = "", cause[400];
	va_list args;

	va_start(args, format);
	vsnprintf(cause, sizeof(cause), format, args);
	va_end(args);
	make_printable(cause);
	if (trace->place)
		snprintf(place, sizeof(place), "%s %" PRIu64 ": ", unit, trace->place);
	snprintf(trace->error, sizeof(trace->error), "%.500s: %s%s", trace->name, place, cause);
	return false;
}

void trace_note(struct trace *trace, const char *format, ...)
{
	char clause[300];
	va_list args;

	va_start(args, format);
	vsnprintf(clause, sizeof(clause), format, args);
	va_end(args);
	make_printable(clause);
	if (trace->notes[0])
		g_strlcat(trace->notes, "; ", sizeof(trace->notes));
	g_strlcat(trace->notes, clause, sizeof(trace->notes));
}

void trace_note_skipped(struct trace *trace, const char *what, uint64_t count)
{
	if (count)
		trace_note(trace, "%s skipped: %" PRIu64, what, count);
}

bool trace_emit(struct trace *trace, struct trace_request first, uint64_t pages, uint64_t repeats)
{
	if (pages > TRACE_MAX_RUN)
		return trace_fail(trace, "a run of %" PRIu64 " pages is past the limit of %d",
				  pages, TRACE_MAX_RUN);
	if (repeats > TRACE_MAX_RUN || pages * repeats > TRACE_MAX_RUN)
		return trace_fail(trace,
				  "%" PRIu64 " repeats are past the limit of %d requests a row",
				  repeats, TRACE_MAX_RUN);
	if (pages && first.page + (pages - 1) < first.page)
		return trace_fail(trace, "the run's last page does not fit in 64 bits");
	trace->requests += pages * repeats;
	for (; pages && repeats; repeats--) {
		struct trace_request request = first;

		for (uint64_t i = 0; i < pages; i++, request.page++)
			if (!trace->take(trace, &request))
				return false;
	}
	return true;
}

static bool read_source(struct trace *trace, struct source *source)
{
	if (recorded_is(source))
		return recorded_read(trace, source);
	if (trace->format == TRACE_ORACLE_GENERAL)
		return oracle_read(trace, source);
	return text_read(trace, source);
}

bool trace_read(struct trace *trace)
{
	struct source source;
	bool ok;

	trace->place = trace->requests = 0;
	trace->recorded = (struct recorded_pool){ 0 };
	trace->notes[0] = '\0';
	ok = source_open(&source, trace) && read_source(trace, &source);
	source_close(&source);
	if (!ok || trace->requests)
		return ok;
	trace->place = 0;
	return trace_fail(trace, "the trace has no requests");
}
