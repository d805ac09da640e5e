/* source.c - A window that slides over a trace's bytes. libarchive unpacks them. */
#include "replay/trace/source.h"

#include <archive.h>
#include <errno.h>
#include <string.h>

enum {
	INPUT_BYTES = 1 << 16,
	WINDOW_BYTES = 4 * TRACE_MAX_LINE,
	WIDE_BYTES = TRACE_MAX_LINE, /* As UTF-8, that much always fits beside a line. */
};

#define ZSTD "zstd -dcqq --long=31"

static la_ssize_t read_stream(struct archive *archive, void *arg, const void **bytes)
{
	struct source *source = arg;
	size_t size = fread(source->input, 1, INPUT_BYTES, source->trace->stream);

	if (ferror(source->trace->stream)) {
		archive_set_error(archive, errno, "%s", strerror(errno));
		return ARCHIVE_FATAL;
	}
	source->bytes_in += size;
	*bytes = source->input;
	return (la_ssize_t)size;
}

static bool fail_to_read(const struct source *source)
{
	const char *cause = archive_error_string(source->archive);

	if (ferror(source->trace->stream))
		return trace_fail(source->trace, "cannot read: %s", cause);
	return trace_fail(source->trace,
			  "cannot decompress: the data is cut off or damaged, or the program for "
			  "it is missing (%s)",
			  cause ? cause : "no cause given");
}

static bool read_unpacked(struct source *source, char *to, size_t room, size_t *got)
{
	la_ssize_t size = archive_read_data(source->archive, to, room);

	if (size < 0)
		return fail_to_read(source);
	/* Some filters stop without a word where a later stream has a damaged start. */
	if (size == 0 && ((uint64_t)archive_filter_bytes(source->archive, -1) != source->bytes_in ||
			  getc(source->trace->stream) != EOF))
		return trace_fail(source->trace, "cannot decompress: stray bytes follow the data");
	*got = (size_t)size;
	return true;
}

static bool read_wide(struct source *source, char *to, size_t room, size_t *got)
{
	char *from = source->wide;
	size_t added = 0, left = room;

	if (source->wide_size < WIDE_BYTES &&
	    !read_unpacked(source, from + source->wide_size, WIDE_BYTES - source->wide_size,
			   &added))
		return false;
	source->wide_size += added;
	g_iconv(source->from_wide, &from, &source->wide_size, &to, &left);
	memmove(source->wide, from, source->wide_size);
	*got = room - left;
	return *got || !source->wide_size ||
	       trace_fail(source->trace, "the UTF-16 text is cut off or damaged");
}

bool source_refill(struct source *source)
{
	size_t kept = source_size(source), got = 0;

	source->next = memmove(source->window, source->next, kept);
	source->end = source->next + kept;
	if (!(source->wide ? read_wide : read_unpacked)(source, source->end, WINDOW_BYTES - kept,
							&got))
		return false;
	source->end += got;
	source->ended = got == 0;
	return true;
}

bool source_starts_with(const struct source *source, const char *prefix)
{
	return source_size(source) >= strlen(prefix) &&
	       memcmp(source->next, prefix, strlen(prefix)) == 0;
}

/*
 * libarchive runs gzip and zstd for us, since its own filters ignore gzip's checksum and refuse
 * zstd's long windows. Of the others, these have signatures that a binary trace will not match.
 */
static void choose_filters(struct archive *archive)
{
	archive_read_support_filter_program_signature(archive, "gzip -dc", "\x1f\x8b\x08", 3);
	archive_read_support_filter_program_signature(archive, ZSTD, "\x28\xb5\x2f\xfd", 4);
	archive_read_support_filter_program_signature(archive, ZSTD, "\x50\x2a\x4d\x18", 4);
	archive_read_support_filter_bzip2(archive);
	archive_read_support_filter_lz4(archive);
	archive_read_support_filter_lzip(archive);
	archive_read_support_filter_xz(archive);
	archive_read_support_format_empty(archive);
	archive_read_support_format_raw(archive);
}

/* Drops a byte-order mark, which also tells UTF-16. */
static bool start_text(struct source *source)
{
	if (source_starts_with(source, "\xef\xbb\xbf"))
		source->next += 3;
	if (!source_starts_with(source, "\xff\xfe") && !source_starts_with(source, "\xfe\xff"))
		return true;
	source->from_wide = g_iconv_open("UTF-8", "UTF-16");
	if ((intptr_t)source->from_wide == -1)
		return trace_fail(source->trace, "cannot convert UTF-16: %s", strerror(errno));
	source->wide_size = source_size(source);
	source->wide = memcpy(g_malloc(WIDE_BYTES), source->next, source->wide_size);
	source->end = source->next;
	return source_refill(source);
}

static void do_nothing(int signal)
{
	(void)signal;
}

bool source_open(struct source *source, struct trace *trace)
{
	struct archive_entry *entry;
	size_t got = 0;
	int status;

	*source = (struct source){ .trace = trace,
				   .archive = archive_read_new(),
				   .input = g_malloc(INPUT_BYTES),
				   .window = g_malloc(WINDOW_BYTES + 1) };
	source->next = source->end = source->window;
	/* gzip and zstd quit at damage, and we must live to say so. They would inherit SIG_IGN. */
	sigaction(SIGPIPE, &(struct sigaction){ .sa_handler = do_nothing },
		  &source->on_broken_pipe);
	if (!source->archive)
		return trace_fail(trace, "out of memory");
	choose_filters(source->archive);
	status = archive_read_open(source->archive, source, NULL, read_stream, NULL);
	if (status == ARCHIVE_OK)
		status = archive_read_next_header(source->archive, &entry);
	if (status != ARCHIVE_OK && status != ARCHIVE_EOF)
		return fail_to_read(source);
	if (status == ARCHIVE_OK && !read_unpacked(source, source->window, WIDE_BYTES, &got))
		return false;
	source->end += got;
	source->ended = got == 0;
	return trace->format == TRACE_ORACLE_GENERAL || start_text(source);
}

void source_close(struct source *source)
{
	archive_read_free(source->archive);
	sigaction(SIGPIPE, &source->on_broken_pipe, NULL);
	if (source->wide)
		g_iconv_close(source->from_wide);
	g_free(source->wide);
	g_free(source->input);
	g_free(source->window);
}
