/*
 * warm_restart.c - Starts with the pages that the last run ended with.
 *
 * Usage: warm-restart FILE FRAMES < PAGE_NUMBERS
 *
 * FILE.warm lists page numbers, the most used first. It is only advice, since the pages themselves
 * come from FILE. So it needs no checksum and no sync, and any bytes at all are a harmless list.
 */
#include <err.h>
#include <inttypes.h>
#include <lfbuf.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>

enum { PAGE_BYTES = 4096 };

static int by_number(const void *first, const void *second)
{
	const uint64_t *a = first, *b = second;

	return (*a > *b) - (*a < *b);
}

static int by_falling_usage(const void *first, const void *second)
{
	const lfb_resident_page *a = first, *b = second;

	return (a->usage < b->usage) - (a->usage > b->usage);
}

/* Loads no more than @frames, or the later pages would only evict the earlier. */
static void warm_up(lfb_worker *worker, lfb_file *file, size_t frames, const char *path)
{
	uint64_t *pages = calloc(frames, sizeof(*pages));
	FILE *list = fopen(path, "rb");
	size_t listed = pages && list ? fread(pages, sizeof(*pages), frames, list) : 0, count = 0;

	for (size_t i = 0; i < listed; i++)
		if (pages[i] < lfb_file_pages(file)) /* It may be shorter by now. */
			pages[count++] = pages[i];
	if (count) {
		qsort(pages, count, sizeof(*pages), by_number); /* Neighbours are one read. */
		if (lfb_prefetch(worker, file, pages, count))
			warnx("starting cold: %s", lfb_last_error(worker));
	}
	if (list)
		fclose(list);
	free(pages);
}

/* It stops no one, so a server may also call it now and then, in case of a crash. */
static void save_list(lfb_pool *pool, const lfb_file *file, size_t frames, const char *path)
{
	lfb_resident_page *pages = calloc(frames, sizeof(*pages));
	FILE *list = pages ? fopen(path, "wb") : NULL;
	size_t cursor = 0, count = 0;

	if (list) {
		while (count < frames && lfb_next_resident(pool, &cursor, &pages[count]))
			count += pages[count].file == file;
		qsort(pages, count, sizeof(*pages), by_falling_usage);
	}
	for (size_t i = 0; i < count; i++)
		fwrite(&pages[i].page_no, sizeof(pages[i].page_no), 1, list);
	if (!list || fclose(list))
		warn("the next start will be cold: %s", path);
	free(pages);
}

/* The program's real work: it adds up the first byte of each page that it is asked for. */
static void serve(lfb_worker *worker, lfb_file *file)
{
	lfb_stats before, after;
	uint64_t sum = 0;
	char line[32];

	lfb_worker_stats(worker, &before);
	while (fgets(line, sizeof(line), stdin)) {
		lfb_page page;

		if (lfb_pin(worker, file, strtoull(line, NULL, 10), LFB_SHARED, &page))
			errx(1, "%s", lfb_last_error(worker));
		sum += *(const unsigned char *)page.data;
		lfb_unpin(worker, &page);
	}
	lfb_worker_stats(worker, &after);
	printf("sum %" PRIu64 ", warmed %" PRIu64 ", read %" PRIu64 "\n", sum, before.pages_read,
	       after.pages_read - before.pages_read);
}

int main(int argc, char **argv)
{
	if (argc != 3)
		errx(2, "usage: %s FILE FRAMES < PAGE_NUMBERS", argv[0]);
	size_t frames = strtoul(argv[2], NULL, 10);
	char error[256] = "out of memory", list_path[PATH_MAX + sizeof(".warm")];
	lfb_pool_options options = { .size_bytes = frames * PAGE_BYTES,
				     .page_size = PAGE_BYTES,
				     .error = error,
				     .error_size = sizeof(error) };
	lfb_pool *pool;
	lfb_worker *worker;
	lfb_file *file;

	if (lfb_pool_open(&options, &pool) || lfb_worker_open(pool, &worker))
		errx(1, "%s", error);
	if (lfb_file_open(worker, argv[1], LFB_READ_ONLY, &file))
		errx(1, "%s", lfb_last_error(worker));
	snprintf(list_path, sizeof(list_path), "%s.warm", argv[1]);

	warm_up(worker, file, frames, list_path);
	serve(worker, file);
	save_list(pool, file, frames, list_path);

	if (lfb_pool_close(pool))
		errx(1, "%s", lfb_last_error(worker));
	return 0;
}
