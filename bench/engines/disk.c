/* disk.c - How engines reach the file: directly or not, and with a simulated latency. */
#include "engines/disk.h"

#include <errno.h>
#include <fcntl.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "kit/memory.h"
#include "kit/stop.h"
#include "kit/team.h"

static _Atomic uint64_t latency_ns;

void disk_set_latency(uint64_t ns)
{
	latency_ns = ns;
}

void disk_wait(void)
{
	uint64_t ns = latency_ns;

	if (ns && !stop_requested())
		team_sleep(ns);
}

bool disk_open(struct disk *disk, const struct config *config, const struct data_file *data)
{
	*disk = (struct disk){
		.data = data,
		.fd = open(data->path, O_RDONLY | O_CLOEXEC | (config->direct ? O_DIRECT : 0)),
		.direct = config->direct,
	};
	if (disk->fd >= 0 && !config->direct) /* As lfbuf reads a large file, if it is ours. */
		fcntl(disk->fd, F_SETFL, O_NOATIME);
	return disk->fd >= 0 || fail("cannot open %s%s: %s", data->path,
				     config->direct ? " for direct I/O" : "", strerror(errno));
}

void disk_close(struct disk *disk)
{
	close(disk->fd);
}

void *disk_new_page(const struct disk *disk)
{
	size_t size = disk->data->page_size;

	return must(disk->direct ? aligned_alloc(size, size) : malloc(size));
}

bool disk_read(const struct disk *disk, uint64_t page_no, void *page)
{
	disk_wait();
	return data_read_page(disk->data, disk->fd, page_no, page);
}
