/* file_lock.h - Keeping other pools and processes out. The caller holds the table's mutex. */
#ifndef LFB_STORAGE_FILE_LOCK_H
#define LFB_STORAGE_FILE_LOCK_H

#include "storage/shared_file.h"

/* Returns 0, -EBUSY for another pool, -EAGAIN for a lock of the kernel's, or fcntl()'s error. */
int lfb_lock_try(struct lfb_handle *handle, enum lfb_file_lock lock);
/* For a handle that has just left its file's list. */
void lfb_lock_give_up(const struct lfb_handle *handle);
void lfb_lock_stop_writing(struct lfb_shared_file *file, const void *pool);
/* Whether the host may have a lock of its own on the file. */
bool lfb_lock_of_host(const struct lfb_shared_file *file);

#endif
