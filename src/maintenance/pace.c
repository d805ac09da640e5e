/* pace.c - Pacing, hurrying and cancelling. Every wait is for a time on the clock. */
#include "maintenance/pace.h"

#include "file/sync.h"

/* A paced checkpoint writes about this often, if it has that many pages a second. */
#define BATCHES_PER_SEC 50
#define PUSH_EVERY_NS (NS_PER_SEC / 4)
#define REPORT_EVERY_NS (NS_PER_SEC / 10)

static uint32_t hurries(const struct lfb_pace *self)
{
	return atomic_load(&self->worker->files->hurries) +
	       (self->only ? atomic_load(&self->only->hurries) : 0);
}

void lfb_pace_begin(struct lfb_pace *self, lfb_worker *worker, struct lfb_inode *only,
		    const lfb_checkpoint_options *options)
{
	struct lfb_registry *files = worker->files;

	*self = (struct lfb_pace){ worker, options, only, .pages_per_sec = options->pages_per_sec };
	if (options->pages_per_sec) {
		self->start_ns = lfb_clock_ns();
		self->hurries = hurries(self);
		atomic_fetch_add(&files->paced_checkpoints, 1);
	}
}

void lfb_pace_hurry_others(const struct lfb_pace *self)
{
	struct lfb_registry *files = self->worker->files;

	if (self->pages_per_sec || !atomic_load(&files->paced_checkpoints))
		return;
	atomic_fetch_add(self->only ? &self->only->hurries : &files->hurries, 1);
	lfb_event_signal(&files->hurried, LFB_EVERYONE);
}

/* A failure is a loss, which the checkpoint's last step reports. */
static void push(struct lfb_pace *self)
{
	if (!self->unpushed)
		return;
	lfb_sync_push(self->unpushed, !self->options->write_only);
	lfb_inode_release(self->unpushed);
	self->unpushed = NULL;
}

void lfb_pace_end(struct lfb_pace *self)
{
	if (self->unpushed)
		lfb_inode_release(self->unpushed);
	if (self->options->pages_per_sec)
		atomic_fetch_sub(&self->worker->files->paced_checkpoints, 1);
}

bool lfb_pace_fills(const struct lfb_pace *self, const struct lfb_write_batch *batch)
{
	return self->pages_per_sec && batch->count > self->pages_per_sec / BATCHES_PER_SEC;
}

int lfb_pace_write(struct lfb_pace *self, struct lfb_write_batch *batch)
{
	struct lfb_inode *inode = batch->pages[0].inode;
	/* Only direct files share a batch, and the kernel keeps nothing of those. */
	bool hoarded = self->pages_per_sec && !load_relaxed(&inode->direct);

	lfb_inode_retain(inode);
	int error = lfb_write_back(&self->worker->io, batch);

	if (self->worker->files->options->no_background_threads)
		lfb_sync_if_overdue(inode);
	self->pages_written += batch->count;
	if (self->unpushed != inode)
		push(self);
	if (!hoarded || self->unpushed) {
		lfb_inode_release(inode);
	} else {
		self->unpushed = inode;
		self->unpushed_since_ns = lfb_clock_ns();
	}
	if (self->unpushed && lfb_clock_ns() - self->unpushed_since_ns >= PUSH_EVERY_NS)
		push(self);
	return error;
}

static uint64_t time_until_due(struct lfb_pace *self)
{
	if (self->pages_per_sec && hurries(self) != self->hurries)
		self->pages_per_sec = 0;
	if (!self->pages_per_sec)
		return 0;
	double due_ns = (double)self->pages_written / (double)self->pages_per_sec * NS_PER_SEC;
	double early_ns = due_ns - (double)(lfb_clock_ns() - self->start_ns);

	return early_ns > 0 ? (uint64_t)early_ns : 0;
}

bool lfb_pace_wait(struct lfb_pace *self, uint64_t done, uint64_t total)
{
	const lfb_checkpoint_options *options = self->options;
	const struct lfb_event *hurried = &self->worker->files->hurried;

	for (uint64_t report_ns = 0;;) {
		if (options->progress && lfb_clock_ns() >= report_ns) {
			if (!options->progress(options->arg, done, total))
				return false;
			report_ns = lfb_clock_ns() + REPORT_EVERY_NS;
		}
		uint32_t count = lfb_event_read(hurried);
		uint64_t early_ns = time_until_due(self);

		if (!early_ns)
			return true;
		lfb_event_wait_for(hurried, count,
				   options->progress && early_ns > REPORT_EVERY_NS ? REPORT_EVERY_NS
										   : early_ns);
	}
}
