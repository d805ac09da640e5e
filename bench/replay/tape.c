/* tape.c - Record a trace in a temporary file, and read it back. */
#include "replay/tape.h"

#include <err.h>
#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "kit/memory.h"
#include "kit/progress.h"
#include "replay/numbering.h"

enum { BATCH = 1 << 14, PROGRESS_EVERY = 1 << 21 };

struct recorder {
	struct tape *tape;
	const char *folder;
	struct numbering numbering;
	size_t held;
	struct tape_request batch[BATCH];
};

static bool fail_to_keep(struct trace *trace, const struct recorder *recorder)
{
	trace->place = 0;
	return trace_fail(trace, "cannot keep a working copy in %s (see TMPDIR): %s",
			  recorder->folder, strerror(errno));
}

static bool write_batch(struct trace *trace, struct recorder *recorder)
{
	const char *next = (const char *)recorder->batch;
	const char *end = (const char *)(recorder->batch + recorder->held);

	for (ssize_t written; next < end; next += written)
		if ((written = write(recorder->tape->fd, next, (size_t)(end - next))) < 0)
			return fail_to_keep(trace, recorder);
	recorder->tape->requests += recorder->held;
	recorder->held = 0;
	if (recorder->tape->requests % PROGRESS_EVERY == 0)
		progress_show("reading: %" PRIu64 " requests", recorder->tape->requests);
	return true;
}

static bool record_request(struct trace *trace, const struct trace_request *request)
{
	struct recorder *recorder = trace->arg;
	uint32_t page = numbering_get(&recorder->numbering, request->file, request->page);

	if (page >= TAPE_MAX_PAGES)
		return trace_fail(trace, "past the limit of %u distinct pages", TAPE_MAX_PAGES);
	recorder->batch[recorder->held++] =
		(struct tape_request){ page & (TAPE_MAX_PAGES - 1), request->write };
	return recorder->held < BATCH || write_batch(trace, recorder);
}

static bool create_file(struct trace *trace, const struct recorder *recorder, int *fd)
{
	char *path = must_format("%s/lfb-replay-XXXXXX", recorder->folder);
	bool ok;

	*fd = mkstemp(path);
	ok = (*fd >= 0 && unlink(path) == 0) || fail_to_keep(trace, recorder);
	free(path);
	return ok;
}

static bool record_call(struct trace *trace, const struct lfb_record *call)
{
	const struct recorder *recorder = trace->arg;
	struct tape *tape = recorder->tape;
	int fd;

	if (!tape->calls) {
		if (!create_file(trace, recorder, &fd))
			return false;
		tape->calls = must(fdopen(fd, "w"));
	}
	return fwrite(call, sizeof(*call), 1, tape->calls) || fail_to_keep(trace, recorder);
}

bool tape_record(struct tape *tape, struct trace *trace)
{
	const char *folder = getenv("TMPDIR");
	struct recorder recorder = { .tape = tape,
				     .folder = folder && *folder ? folder : P_tmpdir };
	bool ok;

	*tape = (struct tape){ 0 };
	trace->take = record_request;
	trace->take_call = record_call;
	trace->arg = &recorder;
	ok = create_file(trace, &recorder, &tape->fd) && trace_read(trace) &&
	     write_batch(trace, &recorder) &&
	     (!tape->calls || fflush(tape->calls) == 0 || fail_to_keep(trace, &recorder));
	tape->recorded = trace->recorded;
	trace->arg = NULL;
	tape->pages = recorder.numbering.count;
	numbering_free(&recorder.numbering);
	progress_clear();
	return ok;
}

void tape_close(struct tape *tape)
{
	if (tape->fd >= 0)
		close(tape->fd);
	if (tape->calls)
		fclose(tape->calls);
}

size_t tape_read(const struct tape *tape, uint64_t first, struct tape_request *out, size_t room)
{
	size_t count, size;

	if (first >= tape->requests)
		return 0;
	count = tape->requests - first < room ? (size_t)(tape->requests - first) : room;
	size = count * sizeof(*out);
	if (pread(tape->fd, out, size, (off_t)(first * sizeof(*out))) != (ssize_t)size)
		err(EXIT_FAILURE, "cannot read the trace's working copy");
	return count;
}

size_t tape_read_calls(const struct tape *tape, uint64_t first, struct lfb_record *out, size_t room)
{
	ssize_t size =
		pread(fileno(tape->calls), out, room * sizeof(*out), (off_t)(first * sizeof(*out)));

	if (size < 0)
		err(EXIT_FAILURE, "cannot read the trace's working copy");
	return (size_t)size / sizeof(*out);
}
