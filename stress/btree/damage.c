/* damage.c - Compares the remains with what the kernel's cache held. */
#include "damage.h"

#include <stdlib.h>
#include <unistd.h>

#include "btree/checksum.h"
#include "support/require.h"

static uint64_t torn_pages(struct disk *disk, const struct btree_options *options)
{
	size_t size = options->pool.page_size;
	int fd = disk_fd(disk, options->data_path);
	uint64_t *page = malloc(size), torn = 0;

	REQUIRE(page);
	for (off_t at = 0; fd >= 0 && pread(fd, page, size, at) == (ssize_t)size; at += (off_t)size)
		torn += page[0] != checksum(page + 1, size - sizeof(*page));
	free(page);
	return torn;
}

static void read_log(struct log *log, struct disk *disk, struct btree_options options)
{
	options.pool.storage_arg = disk;
	REQUIRE(log_open(log, options.log_path, options.log_bytes, &options.pool) == 0);
}

static bool survives(const struct log *kept, const struct log *written, uint64_t lsn)
{
	return lsn < written->end &&
	       memcmp(log_at(kept, lsn), log_at(written, lsn), sizeof(struct log_record)) == 0;
}

void damage_count(struct damage *damage, const struct life *life)
{
	struct log written, kept;

	damage->torn_pages += torn_pages(life->remains, &life->options);
	if (!life->recovered)
		return; /* It appended nothing, and its log may not exist. */
	read_log(&written, life->options.pool.storage_arg, life->options);
	read_log(&kept, life->remains, life->options);
	uint64_t lsn = kept.end;

	damage->half_splits += survives(&kept, &written, lsn);
	while (lsn < written.end && !survives(&kept, &written, lsn))
		lsn++;
	damage->torn_logs += lsn < written.end;
	log_close(&written);
	log_close(&kept);
}
