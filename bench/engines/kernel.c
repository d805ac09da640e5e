/* kernel.c - Two ways to leave the caching to the kernel: pread and mmap. */
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/utsname.h>

#include "engines/disk.h"
#include "engines/loop.h"
#include "kit/memory.h"

static char *kernel_version(void)
{
	struct utsname kernel;

	uname(&kernel);
	return must_format("%s %s", kernel.sysname, kernel.release);
}

static void *pread_open(const struct config *config, const struct data_file *data)
{
	struct disk *disk = must_calloc(1, sizeof(*disk));

	if (disk_open(disk, config, data))
		return disk;
	free(disk);
	return NULL;
}

static void pread_close(void *disk)
{
	disk_close(disk);
	free(disk);
}

static void pread_attach(struct client *client)
{
	client->own = disk_new_page(client->cache);
}

static void pread_detach(struct client *client)
{
	free(client->own);
}

LOOP_INLINE bool pread_read(struct client *client, struct visit *visit)
{
	if (!disk_read(client->cache, visit->page_no, client->own))
		return false;
	client->tally.misses++;
	look(visit, client->own);
	return true;
}

static void pread_perform(struct client *client, struct batch batch)
{
	loop_perform(client, batch, pread_read, NULL);
}

const struct engine pread_engine = {
	.name = "pread",
	.version = kernel_version,
	.open = pread_open,
	.close = pread_close,
	.perform = pread_perform,
	.no_pool = true,
	.attach = pread_attach,
	.detach = pread_detach,
};

struct mapping {
	char *pages;
	size_t size, page_size;
};

static void mmap_close(void *cache)
{
	struct mapping *map = cache;

	if (map->pages != MAP_FAILED)
		munmap(map->pages, map->size);
	free(map);
}

static void *mmap_open(const struct config *config, const struct data_file *data)
{
	struct mapping *map = must_calloc(1, sizeof(*map));

	map->page_size = config->page_size;
	map->size = data_pages(data) * config->page_size;
	/* The file lies over zeros, which complete a partial last page. */
	map->pages = mmap(NULL, map->size, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	if (map->pages != MAP_FAILED && mmap(map->pages, data->bytes, PROT_READ,
					     MAP_SHARED | MAP_FIXED, data->fd, 0) != MAP_FAILED)
		return map;
	fail("cannot map %s: %s", data->path, strerror(errno));
	mmap_close(map);
	return NULL;
}

LOOP_INLINE bool mmap_read(struct client *client, struct visit *visit)
{
	const struct mapping *map = client->cache;

	look(visit, map->pages + visit->page_no * map->page_size);
	return true;
}

static void mmap_perform(struct client *client, struct batch batch)
{
	loop_perform(client, batch, mmap_read, NULL);
}

const struct engine mmap_engine = {
	.name = "mmap",
	.version = kernel_version,
	.open = mmap_open,
	.close = mmap_close,
	.perform = mmap_perform,
	.own_reads = true,
	.no_pool = true,
	.hides_misses = true,
};
