/* lines.c - Cut a source into lines, however they end. */
#include "replay/trace/lines.h"

#include <string.h>

/* The first control character that is not a tab, or else the window's end. */
static char *find_control(const struct source *source)
{
	char *c = source->next;

	*source->end = '\0';
	while ((unsigned char)*c >= ' ' || *c == '\t')
		c++;
	return c;
}

/* Files that were joined may each have brought one, so any line can start with it. */
static void drop_byte_order_mark(struct line *line)
{
	if (line->text && line->size >= 3 && memcmp(line->text, "\xef\xbb\xbf", 3) == 0) {
		line->text += 3;
		line->size -= 3;
	}
}

bool line_read(struct source *source, struct line *out)
{
	struct trace *trace = source->trace;
	char *stop;

	trace->place++;
	for (;;) {
		stop = find_control(source);
		if (stop - source->next > TRACE_MAX_LINE)
			return trace_fail(trace, "longer than the limit of %d bytes",
					  TRACE_MAX_LINE);
		/* One byte more must be in sight, to tell CR from CRLF. */
		if (source->end - stop > 1 || source->ended)
			break;
		if (!source_refill(source))
			return false;
	}
	if (stop < source->end && *stop != '\n' && *stop != '\r')
		return trace_fail(trace,
				  "byte 0x%02x is not text: the trace is damaged, binary (see "
				  "--format), or an archive to unpack first, such as zip or tar",
				  (unsigned)*stop);

	out->text = source_size(source) ? source->next : NULL;
	out->size = (size_t)(stop - source->next);
	source->next = stop + (stop < source->end) + (stop[0] == '\r' && stop[1] == '\n');
	*stop = '\0';
	drop_byte_order_mark(out);
	return true;
}
