/*
 * slips.c - Refusing a host's mistakes.
 *
 * A host may ignore these errors. So a refused change also fails the next checkpoint, and no
 * checkpoint waits for the latch of a worker that was told to close.
 */
#include "frame/wait.h"
#include "worker/handle.h"

#define SOME_FILES UINTPTR_MAX

int lfb_check_call(lfb_worker *worker, const lfb_file *file)
{
	if (lfb_frames_inherited(worker->frames))
		return -ECHILD;
	if (unlikely(file && file->inode->registry != worker->files))
		return lfb_fail(&worker->error, -EINVAL,
				"%s: the file belongs to another pool than the worker",
				file->inode->path);
	return 0;
}

/* Such a handle's file may be closed, so the error cannot name it. */
int lfb_refuse_handle(lfb_worker *worker, uintptr_t holder, const char *action)
{
	bool is_strangers = holder && holder - (uintptr_t)worker >= sizeof(*worker);

	if (lfb_frames_inherited(worker->frames))
		return -ECHILD;
	if (lfb_is_detached(worker->detached, holder))
		return lfb_fail(&worker->error, -EINVAL, "cannot %s a page: its pin is detached",
				action);
	return lfb_fail(&worker->error, -EINVAL, "cannot %s a page: %s", action,
			is_strangers ? "this worker did not pin it" : "it is not pinned");
}

void lfb_note_refused_change(struct lfb_inode *inode)
{
	atomic_store(&inode->change_refused, true);
	lfb_set_join(inode, FILES_TO_SYNC);
}

int lfb_refuse_change(lfb_worker *worker, const lfb_page *page)
{
	uintptr_t file = (uintptr_t)page->private_file, earlier = 0;

	if (lfb_holds(worker, page, lfb_page_latch(page))) {
		lfb_note_refused_change(page->private_file->inode);
		return lfb_fail_page(&worker->error, -EINVAL, page->private_file->inode,
				     load_relaxed(&page->private_frame->page_no), "mark it dirty",
				     "that needs LFB_EXCLUSIVE");
	}
	if (!file || (!cas(&worker->slips->refused_file, &earlier, file) && earlier != file))
		atomic_store(&worker->slips->refused_file, SOME_FILES);
	return lfb_refuse_handle(worker, page->private_holder, "mark");
}

static void take_refusal(struct lfb_inode *inode, void *found)
{
	*(bool *)found |= atomic_exchange(&inode->change_refused, false);
}

bool lfb_take_refused_change(lfb_worker *worker, struct lfb_inode *inode)
{
	uintptr_t file = atomic_load(&worker->slips->refused_file);
	bool found = file && (!inode || file - (uintptr_t)inode < sizeof(*inode));

	if (found)
		cas(&worker->slips->refused_file, &file, 0);
	if (inode)
		take_refusal(inode, &found);
	else
		lfb_registry_visit(worker->files, FILES_TO_SYNC, take_refusal, &found);
	return found;
}

static int rouse_if_latched(void *headers, uint32_t frame_no)
{
	struct lfb_frame *frame = (struct lfb_frame *)headers + frame_no;

	if (atomic_load(&frame->state) & STATE_EXCLUSIVE)
		lfb_frame_rouse(frame); /* A checkpoint may be waiting. */
	return 0;
}

int lfb_refuse_close(lfb_worker *worker)
{
	if (worker->hit.pins[LFB_EXCLUSIVE] && !worker->deserted) {
		worker->deserted = true;
		atomic_fetch_add(&worker->slips->deserted_workers, 1);
		lfb_dirty_scan(&worker->residence.shared->dirty, 0, rouse_if_latched,
			       worker->frames->headers);
	}
	return lfb_fail(&worker->error, -EBUSY, "cannot close the worker: pins still held: %zu",
			lfb_worker_pins(worker));
}
