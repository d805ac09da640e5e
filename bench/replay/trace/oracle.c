/* oracle.c - Read oracleGeneral, the one binary format. */
#include "replay/trace/oracle.h"

#include <endian.h>
#include <string.h>

/* libCacheSim's format, little-endian. */
struct __attribute__((packed)) oracle_record {
	uint32_t time;
	uint64_t id;
	uint32_t size;
	uint64_t next_access;
};

/* The format has no signature, but text, noise and a lost byte all fail this. */
static bool is_request_number(int64_t next_access)
{
	const int64_t bound = INT64_C(1) << 48;

	return next_access == INT64_MAX || (next_access > -bound && next_access < bound);
}

bool oracle_read(struct trace *trace, struct source *source)
{
	struct oracle_record record;
	uint64_t empty = 0;

	for (trace->place = 1;; trace->place++) {
		while (source_size(source) < sizeof(record) && !source->ended)
			if (!source_refill(source))
				return false;
		if (source_size(source) < sizeof(record))
			break;
		memcpy(&record, source->next, sizeof(record));
		source->next += sizeof(record);
		if (!is_request_number((int64_t)le64toh(record.next_access)))
			return trace_fail(trace,
					  "its next access is no request's number: the trace "
					  "is damaged, or is not oracleGeneral");
		/* As libCacheSim does. */
		if (record.size == 0)
			empty++;
		else if (!trace_emit(trace, (struct trace_request){ .page = le64toh(record.id) }, 1,
				     1))
			return false;
	}
	if (source_size(source))
		return trace_fail(trace, "cut off after %zu of its %zu bytes", source_size(source),
				  sizeof(record));
	trace_note_skipped(trace, "records of size 0", empty);
	return true;
}
