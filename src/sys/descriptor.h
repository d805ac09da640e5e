/*
 * descriptor.h - Keeping the library's descriptors above standard error, and out of children.
 *
 * A daemon may run with 0, 1 or 2 closed. If a data file took that number, even for a moment,
 * the host's next warning would overwrite a page.
 */
#ifndef LFB_SYS_DESCRIPTOR_H
#define LFB_SYS_DESCRIPTOR_H

#include <stdbool.h>
#include <sys/types.h>

/*
 * Between these two, the closed ones are filled with plugs: descriptors that fail as closed ones
 * do. Unless it may @wait for another thread's unplugging, the first may refuse.
 */
bool lfb_plug_standard(bool wait);
void lfb_unplug_standard(void);

/*
 * open(2) with O_CLOEXEC. Returns a descriptor above 2, or a negative errno. A child that is forked
 * after that has no use of the file, and none of its locks.
 */
int lfb_open_file(const char *path, int flags, mode_t mode);
void lfb_close_file(int descriptor);

#endif
