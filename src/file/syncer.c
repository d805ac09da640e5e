/* syncer.c - Nothing waits for it. While it is held up, spares grow. */
#include "file/syncer.h"

#include "file/sync.h"

static void *run(void *arg)
{
	struct lfb_syncer *syncer = arg;
	const struct lfb_event *overdue = &syncer->files->spares.overdue;

	for (;;) {
		uint32_t calls = lfb_event_read(overdue);
		struct lfb_place cursor = { 0 };

		if (atomic_load(&syncer->stopping))
			return NULL;
		for (struct lfb_inode *inode;
		     (inode = lfb_registry_next(syncer->files, FILES_OVERDUE, &cursor));) {
			lfb_sync_if_overdue(inode);
			lfb_inode_release(inode);
		}
		lfb_event_wait(overdue, calls);
	}
}

int lfb_syncer_start(struct lfb_syncer *syncer, struct lfb_registry *files)
{
	if (!lfb_writes_twice(files->options) || files->options->no_background_threads)
		return 0;
	syncer->files = files;
	int error = lfb_thread_start(&syncer->thread, "lfb-sync", run, syncer);

	if (error)
		syncer->files = NULL;
	return error;
}

void lfb_syncer_stop(struct lfb_syncer *syncer)
{
	if (!syncer->files)
		return;
	atomic_store(&syncer->stopping, true);
	lfb_event_signal(&syncer->files->spares.overdue, 1);
	pthread_join(syncer->thread, NULL);
}
