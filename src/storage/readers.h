/*
 * readers.h - More descriptors of a large file, through which its reads cost the kernel less.
 *
 * The kernel counts a reference to the open file description around every call, on one cache
 * line. So each group of CPUs reads through a description of its own. They only read: locks,
 * writes and syncs stay with the first, which therefore still hears of every failed write-back.
 *
 * Nor do they look at the access time, which is 3% of a cached read. Cleaners delete files by that
 * time, so the first read, and those of one page in 256, still go through the first descriptor.
 */
#ifndef LFB_STORAGE_READERS_H
#define LFB_STORAGE_READERS_H

#include "sys/base.h"

#define LFB_MOST_READERS 16U

struct lfb_readers {
	_Atomic bool tried, first_has_read;
	_Atomic unsigned count;
	int descriptors[LFB_MOST_READERS];
};

/* Opens them once, if the file is now large enough and there are descriptors to spare. Blocking. */
void lfb_readers_open(struct lfb_readers *readers, int first, uint64_t size_bytes);
/* Ends the process's fcntl() locks on the file, as any close does. */
void lfb_readers_close(struct lfb_readers *readers);

/* The one for this CPU, which may be @first. Wait-free. */
int lfb_readers_choose(struct lfb_readers *readers, int first, uint64_t offset);

#endif
