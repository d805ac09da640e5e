/* errand.c - What both kinds of runner do. */
#include "access/async/errand.h"

#include <stdio.h>
#include <string.h>

#include "access/load.h"
#include "sys/memory.h"

int lfb_runner_start(lfb_worker *owner, const char *name, void *(*run)(void *), void *arg,
		     struct lfb_runner **out)
{
	struct lfb_runner *runner = lfb_alloc(sizeof(*runner));

	if (!runner)
		return -ENOMEM;
	lfb_worker *worker = &runner->worker;

	runner->arg = arg;
	lfb_bias_block_slots(&worker->hit);
	worker->asker = owner;
	worker->frames = owner->frames;
	worker->files = owner->files;
	int error = lfb_reclaim_worker_open(&worker->reclaim, owner->reclaim.shared,
					    &worker->residence, &worker->io, &worker->error);

	worker->io.tried_uring = true; /* Its few writes are not worth a ring and another thread. */
	if (!error)
		error = lfb_thread_start(&runner->thread, name, run, runner);
	if (error) {
		lfb_reclaim_worker_close(&worker->reclaim);
		lfb_free(runner);
		return error;
	}
	*out = runner;
	return 0;
}

void lfb_runner_join(struct lfb_runner *runner)
{
	if (!runner)
		return;
	pthread_join(runner->thread, NULL);
	lfb_reclaim_worker_close(&runner->worker.reclaim);
	lfb_free(runner);
}

bool lfb_errand_is_moot(const struct lfb_errand *errand)
{
	const struct lfb_inode *inode = errand->want.file->inode;

	return lfb_door_is_shut(&inode->door) || lfb_inode_loss(inode) ||
	       errand->want.tag.page_no >= lfb_inode_pages(inode);
}

bool lfb_errand_begin_load(lfb_worker *worker, struct lfb_errand *errand, uint32_t frame_no)
{
	struct lfb_door *door = &errand->want.file->inode->door;

	if (!lfb_door_enter(door)) { /* E4 */
		lfb_residence_drop(&worker->residence, frame_no);
		return false;
	}
	bool begun =
		lfb_load_begin(worker, &errand->want, frame_no, state_with_phase(0, PHASE_LOADING));

	lfb_door_leave(door);
	if (!begun)
		return false;
	if (errand->spared)
		store_relaxed(&worker->frames->headers[frame_no].times_spared, SPARED_FOR_STREAM);
	store_relaxed(&errand->frame_no, frame_no); /* Publishing the page releases it. */
	return true;
}

int lfb_errand_end_load(lfb_worker *worker, struct lfb_errand *errand, int result)
{
	uint32_t frame_no = load_relaxed(&errand->frame_no);

	if (!result) /* First, so that one who has collected the page finds it counted. */
		add_relaxed(&worker->asker->delegated.misses, 1);
	/* An I/O claim, not a pin: a truncate or a close is to wait for it, and not refuse. */
	if (!result && lfb_load_publish(worker, &errand->want, frame_no, STATE_WRITING)) {
		lfb_frame_end_io(&worker->frames->headers[frame_no], 0);
		return 0;
	}
	store_relaxed(&errand->frame_no, LFB_NO_FRAME);
	lfb_residence_drop(&worker->residence, frame_no);
	return result ? result : LFB_LOOK_AGAIN;
}

void lfb_errand_end(struct lfb_errands *errands, lfb_worker *worker, struct lfb_errand *errand,
		    int error)
{
	struct lfb_inode *inode = errand->want.file->inode;

	errand->error =
		error == -EINPROGRESS ? -EIO : error; /* Or the caller would wait on (E3). */
	if (error)
		snprintf(errands->reasons[lfb_errand_number(errands, errand)],
			 sizeof(*errands->reasons), "%.*s", (int)sizeof(*errands->reasons) - 1,
			 worker->error.text + strnlen(inode->path, strlen(worker->error.text)));
	lfb_inode_release(inode);
	store_release(&errand->running, false); /* Pairs with is_running() in async.c. */
	LFB_PAUSE(ERRAND_ENDED);
}
