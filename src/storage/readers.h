/*
 * readers.h - More descriptors of a large file, so that a large machine's reads do not share one.
 *
 * The kernel counts a reference to the open file description around every call, on one cache
 * line. So each group of CPUs reads through a description of its own. They only read: locks,
 * writes and syncs stay with the first, which therefore still hears of every failed write-back.
 */
#ifndef LFB_STORAGE_READERS_H
#define LFB_STORAGE_READERS_H

#include "sys/base.h"

#define LFB_MOST_READERS 15U

struct lfb_readers {
	_Atomic bool tried;
	_Atomic unsigned count;
	int descriptors[LFB_MOST_READERS];
};

/* Opens them once, if the file is now large enough and there are descriptors to spare. Blocking. */
void lfb_readers_open(struct lfb_readers *readers, int first, uint64_t size_bytes);
/* Ends the process's fcntl() locks on the file, as any close does. */
void lfb_readers_close(struct lfb_readers *readers);

/* The one for this CPU, which may be @first. Wait-free. */
int lfb_readers_choose(const struct lfb_readers *readers, int first);

#endif
