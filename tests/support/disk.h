/*
 * disk.h - An in-memory disk that counts, fails, stalls and crashes on demand.
 *
 * Give a pool { .storage = &disk_storage, .storage_arg = disk }. Every function may
 * be called from any thread. Reads, writes, resizes and syncs take no lock, so a
 * thread may be frozen inside one, unless the disk is crashable.
 *
 * As on a real file system, a removed file lives until its last close, and the next
 * new file then gets its inode. A write through a read-only handle aborts the run.
 * A temporary file is one that is removed already. "./name" is a second path to "name".
 */
#ifndef SUPPORT_DISK_H
#define SUPPORT_DISK_H

#include <lfbuf.h>

#include "support/gate.h"
#include "support/rng.h"

#define SPARE_OF(path) path ".lfb-spare"

struct disk;

extern const lfb_storage disk_storage;

struct disk *disk_create(void);

/* Aborts if a handle is still open. */
void disk_destroy(struct disk *disk);

/* ---- Behind the pool's back ---- */

/* Creates a file of @pages durable pages, as pagefile_fill() makes them. */
void disk_add_file(struct disk *disk, const char *path, size_t page_size, uint64_t file_no,
		   uint64_t pages);

/* A descriptor for the file's present contents, owned by the disk; -1 if it is missing. */
int disk_fd(struct disk *disk, const char *path);

/* ---- Watching ---- */

enum disk_op {
	DISK_OPEN,
	DISK_READ,
	DISK_WRITE,
	DISK_RESIZE,
	DISK_SYNC,
	DISK_SYNC_DIRECTORY,
	DISK_REMOVE,
	DISK_DISCARD,
	DISK_OPS
};

extern const char *const disk_op_names[DISK_OPS];

struct disk_call {
	enum disk_op op;
	const char *path;
	uint64_t offset, bytes; /* For a resize, the old length and the new. */
	const struct iovec *parts;
	int part_count;
	lfb_advice advice;
};

/* Calls so far, failed ones included. */
uint64_t disk_calls(struct disk *disk, enum disk_op op);

/*
 * @hook sees each call before it takes effect, with no lock held, and may fail it
 * with a negative errno. Change it only while no call can be under way.
 */
void disk_set_hook(struct disk *disk, int (*hook)(void *arg, const struct disk_call *call),
		   void *arg);

/* Calls on spare files are then neither counted, shown to the hook, failed nor held. */
void disk_overlook_spares(struct disk *disk);

/* ---- Trouble ---- */

#define DISK_FOR_GOOD UINT64_MAX

/* Fails @times calls of @op with the negative @error, from the @nth on: 1 is the next. */
void disk_fail(struct disk *disk, enum disk_op op, uint64_t nth, uint64_t times, int error);

/* The next write stores half its bytes; all later ones give -ENOSPC. */
void disk_fill_up(struct disk *disk);

/* Reads and writes now take turns at giving -EINTR and odd short counts. */
void disk_stutter(struct disk *disk);

/* Ends the three troubles above. */
void disk_heal(struct disk *disk);

/* How many calls disk_fail() and disk_fill_up() have failed. */
uint64_t disk_failures(struct disk *disk);

enum disk_moment { DISK_BEFORE, DISK_AFTER };

/* Stops the next call of @op at the returned gate, before or after it takes effect. */
struct gate *disk_hold(struct disk *disk, enum disk_op op, enum disk_moment moment);

/* ---- Crashes ---- */

/*
 * A disk that remembers what is not yet synced. A failed sync forgets those writes:
 * reads still see them, but no later sync makes them durable.
 */
struct disk *disk_create_crashable(void);

/*
 * What a power cut at this moment could leave, as a new disk. Unsynced writes are
 * dropped, reordered and torn between sectors, and a file whose directory was not
 * synced may be gone. With no @rng, all that is unsynced is lost. @disk carries on.
 */
struct disk *disk_crash(struct disk *disk, struct rng *rng);

#endif
