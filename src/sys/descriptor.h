/*
 * descriptor.h - Keeping the library's descriptors above standard error.
 *
 * A daemon may run with 0, 1 or 2 closed. If a data file took that number, even for a moment,
 * the host's next warning would overwrite a page.
 */
#ifndef LFB_SYS_DESCRIPTOR_H
#define LFB_SYS_DESCRIPTOR_H

#include <sys/types.h>

/* Fills the closed ones with descriptors that fail as closed ones do. Returns a bit for each. */
unsigned lfb_plug_standard(void);
void lfb_unplug_standard(unsigned plugs);

/* open(2) with O_CLOEXEC. Returns a descriptor above 2, or a negative errno. */
int lfb_open_file(const char *path, int flags, mode_t mode);

#endif
