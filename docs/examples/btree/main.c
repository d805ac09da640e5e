/*
 * main.c - A shell for the tree, on tree.data and tree.log in the working directory.
 *
 * It obeys lines of standard input: put KEY VALUE, get KEY, remove KEY, scan FIRST LAST, commit.
 */
#include <err.h>
#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "btree.h"

static bool print_entry(void *arg, uint64_t key, uint64_t value)
{
	(void)arg;
	return printf("%" PRIu64 " %" PRIu64 "\n", key, value) > 0;
}

static int get(struct btree_worker *worker, uint64_t key)
{
	uint64_t value;
	int error = btree_get(worker, key, &value);

	if (!error)
		printf("%" PRIu64 "\n", value);
	else if (error == -ENOENT)
		puts("absent");
	return error == -ENOENT ? 0 : error;
}

static int commit(struct btree_worker *worker)
{
	int error = btree_commit(worker);

	if (!error)
		puts("committed");
	fflush(stdout);
	return error;
}

static int obey(struct btree_worker *worker, const char *line)
{
	char verb[16];
	uint64_t first, second;
	int words = sscanf(line, "%15s %" SCNu64 " %" SCNu64, verb, &first, &second);

	if (words <= 0)
		return 0;
	if (words == 3 && strcmp(verb, "put") == 0)
		return btree_put(worker, first, second);
	if (words == 2 && strcmp(verb, "get") == 0)
		return get(worker, first);
	if (words == 2 && strcmp(verb, "remove") == 0)
		return btree_remove(worker, first);
	if (words == 3 && strcmp(verb, "scan") == 0)
		return btree_scan(worker, first, second, print_entry, NULL);
	if (words == 1 && strcmp(verb, "commit") == 0)
		return commit(worker);
	errx(1, "expected put KEY VALUE, get KEY, remove KEY, scan FIRST LAST or commit");
}

int main(void)
{
	static struct btree tree;
	char line[128], reason[256];
	/* Small, so that a few thousand keys bring splits, evictions and checkpoints. */
	const struct btree_options options = {
		.pool = { .size_bytes = 32 * 1024,
			  .page_size = 1024,
			  .error = reason,
			  .error_size = sizeof(reason) },
		.data_path = "tree.data",
		.log_path = "tree.log",
		.log_bytes = 64 * 1024,
	};
	struct btree_worker worker;

	if (btree_open(&tree, &options) != 0)
		errx(1, "%s", reason);
	if (btree_worker_open(&tree, &worker) != 0)
		errx(1, "out of memory");
	while (fgets(line, sizeof(line), stdin))
		if (obey(&worker, line) != 0)
			errx(1, "%s", btree_error(&worker));
	btree_worker_close(&worker);

	int error = btree_close(&tree);

	if (error)
		errx(1, "cannot close the tree: %s", strerror(-error));
	return 0;
}
