/*
 * disk.c - The in-memory disk's files, and its side of the storage seam.
 */
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "support/disk_internal.h"
#include "support/pagefile.h"
#include "support/require.h"

struct handle {
	struct inode *inode;
	bool writable;
};

/* ---- Inodes; the caller holds the lock ---- */

static const char *plain_name(const char *path)
{
	return strncmp(path, "./", 2) == 0 ? path + 2 : path;
}

static struct inode *find_inode(struct disk *disk, const char *path)
{
	path = plain_name(path);
	for (struct inode *inode = disk->inodes; inode < disk->inodes + DISK_INODES; inode++)
		if (inode->path && !inode->removed && strcmp(inode->path, path) == 0)
			return inode;
	return NULL;
}

struct inode *disk_new_inode(struct disk *disk, const char *path)
{
	struct inode *inode = disk->inodes;

	while (inode->path)
		REQUIRE(++inode < disk->inodes + DISK_INODES);
	*inode = (struct inode){
		.path = strdup(plain_name(path)),
		.fd = memfd_create(path, MFD_CLOEXEC),
		.durable_fd = memfd_create(path, MFD_CLOEXEC),
	};
	REQUIRE(inode->path && inode->fd >= 0 && inode->durable_fd >= 0);
	return inode;
}

static void free_if_unreachable(struct inode *inode)
{
	if (!inode->removed || inode->handles > 0)
		return;
	inode_forget_changes(inode);
	close(inode->fd);
	close(inode->durable_fd);
	free(inode->path);
	*inode = (struct inode){ 0 };
}

static lfb_storage_id id_of(const struct disk *disk, const struct inode *inode)
{
	return (lfb_storage_id){ .device = 1, .inode = (uint64_t)(inode - disk->inodes) + 1 };
}

/* ---- Names ---- */

static int open_locked(struct disk *disk, const char *path, unsigned flags, lfb_storage_file *out)
{
	struct inode *inode = flags & LFB_TEMPORARY ? NULL : find_inode(disk, path);
	struct handle *handle;

	if (!inode && !(flags & (LFB_CREATE | LFB_CREATE_NEW | LFB_TEMPORARY)))
		return -ENOENT;
	if (!inode)
		inode = disk_new_inode(disk, path);
	handle = malloc(sizeof(*handle));
	REQUIRE(handle);
	*handle = (struct handle){ .inode = inode, .writable = !(flags & LFB_READ_ONLY) };
	inode->handles++;
	inode->removed = flags & LFB_TEMPORARY;
	out->handle = handle;
	out->id = id_of(disk, inode);
	out->size_bytes = pagefile_bytes(inode->fd);
	return 0;
}

static int open_file(void *arg, const char *path, unsigned flags, size_t page_size,
		     lfb_storage_file *out)
{
	struct disk *disk = arg;
	int error = disk_enter(disk, &(struct disk_call){ .op = DISK_OPEN, .path = path });

	(void)page_size;
	if (error)
		return error;
	pthread_mutex_lock(&disk->lock);
	error = open_locked(disk, path, flags, out);
	pthread_mutex_unlock(&disk->lock);
	disk_leave(disk, DISK_OPEN, path);
	return error;
}

static void close_file(void *arg, void *file)
{
	struct disk *disk = arg;
	struct handle *handle = file;

	pthread_mutex_lock(&disk->lock);
	REQUIRE(handle->inode->handles-- > 0);
	free_if_unreachable(handle->inode);
	pthread_mutex_unlock(&disk->lock);
	free(handle);
}

static int sync_directory(void *arg, const char *path)
{
	struct disk *disk = arg;
	int error =
		disk_enter(disk, &(struct disk_call){ .op = DISK_SYNC_DIRECTORY, .path = path });
	struct inode *inode;

	if (error)
		return error;
	pthread_mutex_lock(&disk->lock);
	inode = find_inode(disk, path);
	if (inode)
		inode->name_is_durable = true;
	pthread_mutex_unlock(&disk->lock);
	disk_leave(disk, DISK_SYNC_DIRECTORY, path);
	return 0;
}

static int identify(void *arg, const char *path, lfb_storage_id *out)
{
	struct disk *disk = arg;
	struct inode *inode;

	pthread_mutex_lock(&disk->lock);
	inode = find_inode(disk, path);
	if (inode)
		*out = id_of(disk, inode);
	pthread_mutex_unlock(&disk->lock);
	return inode ? 0 : -ENOENT;
}

static int remove_file(void *arg, const char *path)
{
	struct disk *disk = arg;
	int error = disk_enter(disk, &(struct disk_call){ .op = DISK_REMOVE, .path = path });
	struct inode *inode;

	if (error)
		return error;
	pthread_mutex_lock(&disk->lock);
	inode = find_inode(disk, path);
	if (inode) {
		inode->removed = true;
		free_if_unreachable(inode);
	}
	pthread_mutex_unlock(&disk->lock);
	disk_leave(disk, DISK_REMOVE, path);
	return inode ? 0 : -ENOENT;
}

/* ---- Contents ---- */

/* Moves the first @allowed bytes of a read or a write. */
static int64_t move_bytes(int fd, const struct disk_call *call, size_t allowed)
{
	struct iovec parts[IOV_MAX];
	int count = 0;
	ssize_t moved;

	for (; allowed > 0; count++) {
		parts[count] = call->parts[count];
		if (parts[count].iov_len > allowed)
			parts[count].iov_len = allowed;
		allowed -= parts[count].iov_len;
	}
	moved = call->op == DISK_READ ? preadv(fd, parts, count, (off_t)call->offset)
				      : pwritev(fd, parts, count, (off_t)call->offset);
	return moved < 0 ? -errno : moved;
}

static int64_t move_and_log(struct disk *disk, struct inode *inode, const struct disk_call *call,
			    size_t allowed)
{
	int64_t moved;

	if (!disk->crashable || call->op == DISK_READ)
		return move_bytes(inode->fd, call, allowed);
	pthread_mutex_lock(&disk->lock);
	moved = move_bytes(inode->fd, call, allowed);
	if (moved > 0)
		inode_log_write(inode, call->offset, (size_t)moved);
	pthread_mutex_unlock(&disk->lock);
	return moved;
}

static int64_t transfer(struct disk *disk, struct handle *handle, struct disk_call call)
{
	int64_t result;

	REQUIRE(call.part_count > 0 && call.part_count <= IOV_MAX);
	REQUIRE(call.op == DISK_READ || handle->writable);
	call.path = handle->inode->path;
	for (int i = 0; i < call.part_count; i++)
		call.bytes += call.parts[i].iov_len;
	result = disk_enter(disk, &call);
	if (result)
		return result;
	result = disk_allowance(disk, &call);
	if (result > 0)
		result = move_and_log(disk, handle->inode, &call, (size_t)result);
	disk_leave(disk, call.op, call.path);
	return result;
}

static int64_t read_file(void *arg, void *handle, const struct iovec *parts, int count,
			 uint64_t offset, lfb_advice advice)
{
	return transfer(arg, handle,
			(struct disk_call){ .op = DISK_READ,
					    .offset = offset,
					    .parts = parts,
					    .part_count = count,
					    .advice = advice });
}

static int64_t write_file(void *arg, void *handle, const struct iovec *parts, int count,
			  uint64_t offset)
{
	return transfer(
		arg, handle,
		(struct disk_call){
			.op = DISK_WRITE, .offset = offset, .parts = parts, .part_count = count });
}

static int resize_file(void *arg, void *file, uint64_t old_bytes, uint64_t new_bytes)
{
	struct disk *disk = arg;
	struct handle *handle = file;
	struct inode *inode = handle->inode;
	struct disk_call call = {
		.op = DISK_RESIZE, .path = inode->path, .offset = old_bytes, .bytes = new_bytes
	};
	int error = disk_enter(disk, &call);

	REQUIRE(handle->writable);
	if (error)
		return error;
	error = ftruncate(inode->fd, (off_t)new_bytes) == 0 ? 0 : -errno;
	if (!error && disk->crashable) {
		pthread_mutex_lock(&disk->lock);
		inode_log_resize(inode, new_bytes);
		pthread_mutex_unlock(&disk->lock);
	}
	disk_leave(disk, DISK_RESIZE, inode->path);
	return error;
}

static int discard_range(void *arg, void *file, uint64_t offset, uint64_t bytes)
{
	struct inode *inode = ((struct handle *)file)->inode;
	struct disk_call call = {
		.op = DISK_DISCARD, .path = inode->path, .offset = offset, .bytes = bytes
	};
	int error = disk_enter(arg, &call);

	if (error)
		return error;
	REQUIRE(fallocate(inode->fd, FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE, (off_t)offset,
			  (off_t)bytes) == 0);
	disk_leave(arg, DISK_DISCARD, inode->path);
	return 0;
}

static int sync_file(void *arg, void *file)
{
	struct disk *disk = arg;
	struct inode *inode = ((struct handle *)file)->inode;
	int error = disk_enter(disk, &(struct disk_call){ .op = DISK_SYNC, .path = inode->path });

	if (disk->crashable) {
		pthread_mutex_lock(&disk->lock);
		if (!error)
			inode_persist_changes(inode);
		inode_forget_changes(inode);
		pthread_mutex_unlock(&disk->lock);
	}
	if (!error)
		disk_leave(disk, DISK_SYNC, inode->path);
	return error;
}

const lfb_storage disk_storage = {
	.open = open_file,
	.close = close_file,
	.read = read_file,
	.write = write_file,
	.resize = resize_file,
	.sync = sync_file,
	.sync_directory = sync_directory,
	.identify = identify,
	.remove = remove_file,
	.discard = discard_range,
};

/* ---- The disk itself ---- */

struct disk *disk_create(void)
{
	struct disk *disk = calloc(1, sizeof(*disk));

	REQUIRE(disk && pthread_mutex_init(&disk->lock, NULL) == 0);
	for (int op = 0; op < DISK_OPS; op++) {
		gate_init(&disk->plans[op].gate[DISK_BEFORE]);
		gate_init(&disk->plans[op].gate[DISK_AFTER]);
	}
	return disk;
}

void disk_destroy(struct disk *disk)
{
	for (struct inode *inode = disk->inodes; inode < disk->inodes + DISK_INODES; inode++) {
		if (!inode->path)
			continue;
		if (inode->handles > 0)
			DIE("the pool left %s open", inode->path);
		inode->removed = true;
		free_if_unreachable(inode);
	}
	pthread_mutex_destroy(&disk->lock);
	free(disk);
}

void disk_add_file(struct disk *disk, const char *path, size_t page_size, uint64_t file_no,
		   uint64_t pages)
{
	struct inode *inode;

	pthread_mutex_lock(&disk->lock);
	REQUIRE(!find_inode(disk, path));
	inode = disk_new_inode(disk, path);
	inode->name_is_durable = true;
	pagefile_fill(inode->fd, page_size, file_no, pages);
	if (disk->crashable)
		pagefile_fill(inode->durable_fd, page_size, file_no, pages);
	pthread_mutex_unlock(&disk->lock);
}

int disk_fd(struct disk *disk, const char *path)
{
	struct inode *inode;
	int fd;

	pthread_mutex_lock(&disk->lock);
	inode = find_inode(disk, path);
	fd = inode ? inode->fd : -1;
	pthread_mutex_unlock(&disk->lock);
	return fd;
}
