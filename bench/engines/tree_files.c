/* tree_files.c - Loading and auditing go through the tree, with a pool that is not measured. */
#include "engines/tree_files.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "btree/node.h"
#include "kit/memory.h"
#include "kit/progress.h"
#include "kit/stop.h"

enum { FRAMES = 256, KEYS_A_REPORT = 1 << 16 };

static bool open_tree(struct btree *tree, const struct tree_files *files,
		      const struct config *config)
{
	char reason[256];
	const struct btree_options options = {
		.pool = { .size_bytes = FRAMES * config->page_size,
			  .page_size = config->page_size,
			  .no_background_threads = true,
			  .skip_sync = true,
			  .error = reason,
			  .error_size = sizeof(reason) },
		.data_path = files->data.path,
		.log_path = files->log.path,
		.log_bytes = config->log_bytes,
	};

	return btree_open(tree, &options) == 0 || fail("%s", reason);
}

/* Otherwise the kernel would write the files back in the middle of a measurement. */
static void close_and_sync(struct btree *tree, const struct tree_files *files)
{
	int error = btree_close(tree);

	if (error)
		fail("cannot close the tree: %s", strerror(-error));
	else if (!stop_requested() && (fsync(files->data.fd) != 0 || fsync(files->log.fd) != 0))
		fail("cannot sync the tree's files");
}

static void load(struct tree_files *files, const struct config *config)
{
	struct btree tree;

	files->keys_a_leaf = node_capacity(config->page_size) / 2;
	files->keys = config->data_pages * files->keys_a_leaf;
	files->last_trials = must_calloc(files->keys, sizeof(*files->last_trials));
	if (!data_create_named(&files->data, config->page_size) ||
	    !data_create_named(&files->log, config->page_size) || !open_tree(&tree, files, config))
		return;
	for (uint64_t key = 0; key < files->keys && !stop_requested(); key++) {
		if (key % KEYS_A_REPORT == 0)
			progress_show("loading the tree: %" PRIu64 "%%", 100 * key / files->keys);
		if (btree_put(&tree.own, key, tree_value(key, 0)) != 0)
			fail("%s", btree_error(&tree.own));
	}
	files->data.bytes = lfb_file_pages(tree.file) * config->page_size;
	close_and_sync(&tree, files);
}

void tree_files_prepare(struct tree_files *files, const struct config *config)
{
	if (!files->data.path)
		load(files, config);
	files->trial++;
	if (stop_requested())
		return;
	if (config->cold || config->direct)
		data_make_cold(&files->data);
	else
		data_make_warm(&files->data);
}

struct audit {
	const struct tree_files *files;
	uint64_t next_key;
};

static bool is_as_expected(void *arg, uint64_t key, uint64_t value)
{
	struct audit *audit = arg;

	if (key != audit->next_key || key >= audit->files->keys ||
	    value != tree_value(key, audit->files->last_trials[key]))
		return fail("the tree has lost an update, or key %" PRIu64, audit->next_key);
	audit->next_key++;
	return !stop_requested();
}

void tree_files_audit(const struct tree_files *files, const struct config *config)
{
	struct audit audit = { files, 0 };
	struct btree tree;

	if (!open_tree(&tree, files, config))
		return;
	if (btree_scan(&tree.own, 0, UINT64_MAX, is_as_expected, &audit) != 0)
		fail("%s", btree_error(&tree.own));
	else if (audit.next_key != files->keys && !stop_requested())
		fail("the tree has lost its keys from %" PRIu64 " on", audit.next_key);
	close_and_sync(&tree, files);
}

static void remove_file(struct data_file *file)
{
	if (file->path)
		unlink(file->path);
	data_close(file);
}

void tree_files_remove(struct tree_files *files)
{
	if (files->data.path) { /* A failure may have left this. */
		char *spare = must_format("%s.lfb-spare", files->data.path);

		unlink(spare);
		free(spare);
	}
	remove_file(&files->data);
	remove_file(&files->log);
	free(files->last_trials);
	*files = (struct tree_files){ 0 };
}
