/* file_lock.h - Keeping other pools and processes out. */
#ifndef LFB_STORAGE_FILE_LOCK_H
#define LFB_STORAGE_FILE_LOCK_H

#include "storage/shared_file.h"

/* A handle is on its file's list from this call until it leaves. */
void lfb_lock_enter(struct lfb_handle *handle);
/* Returns 0, -EBUSY for another pool, -EAGAIN for a lock of the kernel's, or fcntl()'s error. */
int lfb_lock_try(struct lfb_handle *handle, enum lfb_file_lock lock);
void lfb_lock_leave(const struct lfb_handle *handle);
/* Returns whether the pool was writing. */
bool lfb_lock_stop_writing(struct lfb_shared_file *file, const void *pool);
/* Whether the host may have a lock of its own on the file. */
bool lfb_lock_of_host(const struct lfb_shared_file *file);

#endif
