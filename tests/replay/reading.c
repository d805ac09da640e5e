/* reading.c - Read a trace that lies in memory, for the tests and the fuzz target. */
#include "reading.h"

#include <archive.h>
#include <archive_entry.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "support/require.h"

uint64_t digest_request(uint64_t digest, const struct trace_request *request)
{
	const uint64_t odd = UINT64_C(0x9e3779b97f4a7c15);

	return ((digest * odd + request->file) * odd + request->page) * odd + request->write + 1;
}

static bool take(struct trace *trace, const struct trace_request *request)
{
	struct reading *reading = trace->arg;

	reading->digest = digest_request(reading->digest, request);
	if (reading->requests < 8) {
		size_t used = strlen(reading->listing);
		char file[24] = "";

		if (request->file)
			snprintf(file, sizeof(file), "%" PRIu64 ":", request->file);
		snprintf(reading->listing + used, sizeof(reading->listing) - used,
			 "%s%s%" PRIu64 "%s", used ? " " : "", file, request->page,
			 request->write ? "w" : "");
	}
	return ++reading->requests < READING_MAX_REQUESTS || trace_fail(trace, "enough");
}

struct reading read_bytes(const void *bytes, size_t size, enum trace_format format,
			  const struct trace_choices *choices)
{
	struct reading reading = { .trace = { .name = "T", .format = format, .take = take } };

	reading.trace.arg = &reading;
	reading.trace.stream = fmemopen((void *)bytes, size, "r");
	REQUIRE(reading.trace.stream);
	if (choices)
		reading.trace.choices = *choices;
	reading.ok = trace_read(&reading.trace);
	fclose(reading.trace.stream);
	reading.trace.arg = reading.trace.stream = NULL;
	return reading;
}

size_t compress_bytes(const void *bytes, size_t size, char **out)
{
	struct archive *archive = archive_write_new();
	struct archive_entry *entry = archive_entry_new();
	size_t room = 2 * size + 1024, used = 0;

	*out = malloc(room);
	REQUIRE(*out && archive && entry);
	archive_entry_set_filetype(entry, AE_IFREG);
	REQUIRE(archive_write_add_filter_lz4(archive) == ARCHIVE_OK &&
		archive_write_set_options(archive, "block-size=4") == ARCHIVE_OK &&
		archive_write_set_format_raw(archive) == ARCHIVE_OK &&
		archive_write_open_memory(archive, *out, room, &used) == ARCHIVE_OK &&
		archive_write_header(archive, entry) == ARCHIVE_OK &&
		archive_write_data(archive, bytes, size) == (la_ssize_t)size &&
		archive_write_free(archive) == ARCHIVE_OK);
	archive_entry_free(entry);
	return used;
}

static void check_outcome(const struct reading *reading)
{
	if (reading->ok) {
		REQUIRE(reading->requests > 0 && !reading->trace.error[0]);
		return;
	}
	REQUIRE(strncmp(reading->trace.error, "T: ", 3) == 0 && reading->trace.error[3]);
	for (const char *c = reading->trace.error; *c; c++)
		REQUIRE(*c >= ' ' && *c <= '~');
}

void check_any_bytes(const void *bytes, size_t size)
{
	static const struct trace_choices by_position = { .columns = { "2", "1", "3" } };
	/* How lz4 itself may start. Its frames within a frame need not read the same. */
	bool may_be_packed = size && strchr("\x02\x04", *(const char *)bytes);
	char *packed;
	size_t packed_size;

	/* libarchive's lz4 writer crashes on no bytes at all. */
	if (size == 0)
		return;
	packed_size = compress_bytes(bytes, size, &packed);

	for (enum trace_format format = 0; format <= TRACE_ORACLE_GENERAL; format++) {
		struct reading plain = read_bytes(bytes, size, format, NULL);
		struct reading unpacked = read_bytes(packed, packed_size, format, NULL);

		check_outcome(&plain);
		REQUIRE(may_be_packed ||
			(plain.ok == unpacked.ok && plain.digest == unpacked.digest));
	}
	free(packed);

	struct reading positional = read_bytes(bytes, size, TRACE_CSV, &by_position);
	check_outcome(&positional);
}
