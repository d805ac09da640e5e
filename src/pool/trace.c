/* trace.c - A pool's trace: what a replay must know of the pool, and the call that flushes it. */
#include <stdio.h>
#include <string.h>

#include "pool/pool.h"

#define DEFAULT_BUFFER_BYTES ((size_t)64 << 20)

int lfb_trace_open(lfb_pool *pool)
{
	const lfb_pool_options *options = &pool->options;
	const struct lfb_frames *frames = &pool->residence.frames;
	const char *policy = pool->residence.ranking.policy->name;
	char settings[256];

	if (!options->trace_path)
		return 0;
	snprintf(settings, sizeof(settings),
		 "frames=%u page_size=%zu partitions=%u flush_log=%d double_write=%d "
		 "prefer_clean=%d max_frames=%u policy=%.*s",
		 lfb_frames_present(frames), frames->page_size, frames->partition_count,
		 options->flush_log != NULL, lfb_writes_twice(options), options->prefer_clean,
		 frames->count, (int)strcspn(policy, " ,\r\n"), policy);
	int error = lfb_recorder_open(options->trace_path,
				      options->trace_buffer_bytes ? options->trace_buffer_bytes
								  : DEFAULT_BUFFER_BYTES,
				      settings, &pool->io.recorder);

	return error ? lfb_options_fail(
			       options, error, "%s: cannot record a trace: %s", options->trace_path,
			       error == -EEXIST ? "the file is not empty" : lfb_error_text(error))
		     : 0;
}

int lfb_trace_flush(lfb_worker *worker)
{
	int error = lfb_check_call(worker, NULL);

	if (error || !worker->recorder)
		return error;
	error = lfb_recorder_flush(worker->recorder);
	return error ? lfb_fail(&worker->error, error, "cannot write the trace: %s",
				lfb_error_text(error))
		     : 0;
}
