/* bell.h - An eventfd: waking a thread that waits for the kernel too, and so not on a futex. */
#ifndef LFB_SYS_BELL_H
#define LFB_SYS_BELL_H

#include <sys/eventfd.h>
#include <unistd.h>

#include "sys/base.h"
#include "sys/descriptor.h"

/* @flags are eventfd(2)'s. Returns a descriptor, or a negative errno. */
static inline int lfb_bell_open(int flags)
{
	lfb_plug_standard(true);
	int bell = eventfd(0, flags | EFD_CLOEXEC), result = bell < 0 ? -errno : bell;

	lfb_unplug_standard();
	return result;
}

/* It can fail only if the count is full, and then the bell is ringing already. */
static inline bool lfb_bell_ring(int bell)
{
	return write(bell, &(uint64_t){ 1 }, sizeof(uint64_t)) > 0;
}

#endif
