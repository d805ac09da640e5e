/* disk.h - How engines reach the file: directly or not, and with a simulated latency. */
#ifndef BENCH_ENGINES_DISK_H
#define BENCH_ENGINES_DISK_H

#include "workloads/config.h"
#include "workloads/data.h"

/* From now on each read, write and sync sleeps this long first. */
void disk_set_latency(uint64_t ns);
void disk_wait(void);

/* For engines that bring no I/O of their own. */
struct disk {
	const struct data_file *data;
	int fd;
	bool direct;
};

bool disk_open(struct disk *disk, const struct config *config, const struct data_file *data);
void disk_close(struct disk *disk);

/* Memory that disk_read() can fill, for free(). */
void *disk_new_page(const struct disk *disk);

bool disk_read(const struct disk *disk, uint64_t page_no, void *page);

#endif
