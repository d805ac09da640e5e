/*
 * tree.c - Descent, updates, splits and scans.
 *
 * Nodes split, but never merge or move. So a node's range can only lose its upper end, and a page
 * number read from a parent is never wrong, only late. Whoever finds its key beyond a node's limit
 * has been overtaken by a split, and starts again. No descent holds two nodes at once.
 *
 * Only a split holds several latches. It takes them from the top down.
 */
#include <errno.h>

#include "node.h"
#include "store.h"

/* Beside 0 and the errors: nothing is wrong, but start again from the root. */
enum { AGAIN = 1 };

/* ---- Descent ----------------------------------------------------------- */

/* What a view showed of a node, for one key. */
struct sighting {
	lfb_view view;
	uint32_t level;
	bool has_entry;
	struct entry entry; /* The last whose key is no higher. */
};

/*
 * A view takes no pin and no latch, and writes nothing that other cores read. The page may change
 * or leave under it, so each piece is copied out, and used only if the view was still valid.
 */
static int look(struct btree_worker *self, uint64_t page_no, uint64_t key, struct sighting *seen)
{
	struct node_head head;
	struct entry entry;
	int error = lfb_view_begin(self->worker, self->tree->file, page_no, &seen->view);

	if (error)
		return error;
	if (!lfb_view_copy(&seen->view, 0, &head, sizeof(head)) || key > node_last_key(&head))
		return AGAIN;
	seen->level = head.level;
	seen->has_entry = false;
	for (unsigned low = 0, high = head.count; low < high;) {
		unsigned middle = (low + high) / 2;
		size_t offset = offsetof(struct node, entries) + middle * sizeof(entry);

		if (!lfb_view_copy(&seen->view, offset, &entry, sizeof(entry)))
			return AGAIN;
		if (entry.key <= key) {
			seen->has_entry = true;
			seen->entry = entry;
			low = middle + 1;
		} else {
			high = middle;
		}
	}
	return 0;
}

/* Finds the node on @level whose range has @key; or the root, if the tree is not that high. */
static int descend(struct btree_worker *self, uint64_t key, unsigned level, struct sighting *seen)
{
	int result;

	do {
		result = look(self, ROOT_PAGE, key, seen);
		while (result == 0 && seen->level > level)
			result = look(self, seen->entry.value, key, seen);
	} while (result == AGAIN);
	return result;
}

/* The same, but ends with a latch. The view becomes a pin only if the node is as it was seen. */
static int latch_node(struct btree_worker *self, uint64_t key, unsigned level, lfb_latch latch,
		      lfb_page *page)
{
	for (;;) {
		struct sighting seen;
		int error = descend(self, key, level, &seen);

		if (error)
			return error;
		error = lfb_view_pin(self->worker, &seen.view, latch, page);
		if (error != -ESTALE)
			return error;
	}
}

int btree_get(struct btree_worker *self, uint64_t key, uint64_t *value)
{
	struct sighting seen;
	int error = descend(self, key, LEAF_LEVEL, &seen);

	if (error)
		return error;
	if (!seen.has_entry || seen.entry.key != key)
		return -ENOENT;
	*value = seen.entry.value;
	return 0;
}

/* ---- Changing a node --------------------------------------------------- */

/*
 * Logs a change and makes it, inside a group and under an exclusive latch. The pool hears of the
 * LSN before the log is unlocked, so no checkpoint can cut off a record that it has not covered.
 */
static void change(struct btree_worker *self, lfb_page *page, enum change what, uint64_t key,
		   uint64_t value)
{
	struct node *node = page->data;
	struct log_record record = {
		.change = (uint16_t)what, .page_no = node->head.page_no, .key = key, .value = value
	};

	self->last_lsn = log_append(&self->tree->log, &record);
	node_apply(node, &record, self->last_lsn);
	lfb_mark_dirty(self->worker, page, self->last_lsn);
}

static bool is_full(const struct btree_worker *self, const lfb_page *page)
{
	const struct node *node = page->data;

	return node->head.count == self->tree->node_capacity;
}

/* ---- Splits ------------------------------------------------------------ */

/*
 * Gives a blank page the entries of @from, from @slot on. They are logged one by one, for redo
 * cannot copy them: the pool may write the old page without them before it writes the new one.
 */
static void fill(struct btree_worker *self, lfb_page *blank, const struct node *from, unsigned slot)
{
	change(self, blank, FORMAT, from->head.limit, from->head.level);
	for (; slot < from->head.count; slot++)
		change(self, blank, PUT, from->entries[slot].key, from->entries[slot].value);
}

/* The root stays where it is: its entries move to an only child, which can then be halved. */
static void deepen(struct btree_worker *self, lfb_page *root, lfb_page *blank)
{
	const struct node *node = root->data;

	fill(self, blank, node, 0);
	change(self, root, FORMAT, 0, node->head.level + 1);
	change(self, root, PUT, 0, self->blank_page);
}

static void halve(struct btree_worker *self, lfb_page *parent, lfb_page *child, lfb_page *blank)
{
	const struct node *node = child->data;
	unsigned middle = node->head.count / 2;
	uint64_t key = node->entries[middle].key;

	fill(self, blank, node, middle);
	change(self, child, CUT, key, 0);
	change(self, parent, PUT, key, self->blank_page);
}

/* A new page needs no record of its own, and no read. */
static int pin_blank_page(struct btree_worker *self, lfb_page *page)
{
	lfb_file *file = self->tree->file;
	int error = 0;

	if (!self->blank_page)
		error = lfb_file_extend(self->worker, file, 1, &self->blank_page);
	if (!error)
		error = lfb_pin_with(self->worker, file, self->blank_page, LFB_EXCLUSIVE,
				     LFB_PIN_OVERWRITE, page);
	if (!error)
		((struct node *)page->data)->head.page_no = self->blank_page;
	return error;
}

/* One group of records, so a crash leaves no half of it. The root has no @parent. */
static int split_latched(struct btree_worker *self, lfb_page *parent, lfb_page *page)
{
	struct log *log = &self->tree->log;
	lfb_page blank;

	if (!is_full(self, page))
		return 0; /* Another thread came first. */
	int error = pin_blank_page(self, &blank);

	if (error)
		return error;
	if (log_begin_group(log, store_largest_group(self->tree))) {
		if (parent)
			halve(self, parent, page, &blank);
		else
			deepen(self, page, &blank);
		log_end_group(log);
		self->blank_page = 0;
	}
	return lfb_unpin(self->worker, &blank);
}

static int split_child(struct btree_worker *self, lfb_page *parent, uint64_t key)
{
	const struct node *node = parent->data;
	uint64_t page_no = node->entries[node_child_slot(node, key)].value;
	lfb_page child;
	int error = lfb_pin(self->worker, self->tree->file, page_no, LFB_EXCLUSIVE, &child);

	if (error)
		return error;
	error = split_latched(self, parent, &child);
	lfb_unpin(self->worker, &child);
	return error;
}

/* Takes one step towards room for @key: splits the lowest node above it whose parent has room. */
static int split(struct btree_worker *self, uint64_t key)
{
	for (unsigned level = LEAF_LEVEL;; level++) {
		lfb_page above;
		int error = latch_node(self, key, level + 1, LFB_EXCLUSIVE, &above);

		if (error)
			return error;
		bool is_root = ((struct node *)above.data)->head.level == level;
		bool must_climb = !is_root && is_full(self, &above);

		if (is_root)
			error = split_latched(self, NULL, &above);
		else if (!must_climb)
			error = split_child(self, &above, key);
		lfb_unpin(self->worker, &above);
		if (!must_climb)
			return error;
	}
}

/* ---- Updates ----------------------------------------------------------- */

/* A full leaf or a full log is dealt with only after the latch is gone. */
static int update(struct btree_worker *self, enum change what, uint64_t key, uint64_t value)
{
	struct log *log = &self->tree->log;

	for (;;) {
		lfb_page leaf;
		int error = store_make_room(self);

		if (!error)
			error = latch_node(self, key, LEAF_LEVEL, LFB_EXCLUSIVE, &leaf);
		if (error)
			return error;
		bool fits = what == REMOVE || !is_full(self, &leaf) || node_has(leaf.data, key);

		if (fits && log_begin_group(log, 1)) {
			change(self, &leaf, what, key, value);
			log_end_group(log);
			return lfb_unpin(self->worker, &leaf);
		}
		lfb_unpin(self->worker, &leaf);
		error = fits ? 0 : split(self, key);
		if (error)
			return error;
	}
}

int btree_put(struct btree_worker *self, uint64_t key, uint64_t value)
{
	return update(self, PUT, key, value);
}

int btree_remove(struct btree_worker *self, uint64_t key)
{
	return update(self, REMOVE, key, 0);
}

/* ---- Scans ------------------------------------------------------------- */

enum { LEAVES_A_STREAM = 128 };

/* Leaves have no links, which could be followed only one read at a time. Parents list them. */
struct scan {
	uint64_t next_key, last_key;
	bool done;
	btree_visitor *visit;
	void *arg;
	struct entry leaves[LEAVES_A_STREAM];
	unsigned listed, named;
};

static void visit_leaf(struct scan *scan, const struct node *leaf)
{
	uint64_t last_here = node_last_key(&leaf->head);

	for (unsigned slot = node_rank(leaf, scan->next_key); slot < leaf->head.count; slot++) {
		const struct entry *entry = &leaf->entries[slot];

		if (entry->key > scan->last_key ||
		    !scan->visit(scan->arg, entry->key, entry->value)) {
			scan->done = true;
			return;
		}
	}
	scan->done = last_here >= scan->last_key;
	if (last_here >= scan->next_key)
		scan->next_key = last_here + 1;
}

static void list_leaves(struct scan *scan, const struct node *parent)
{
	unsigned slot = node_child_slot(parent, scan->next_key);

	while (slot < parent->head.count && parent->entries[slot].key <= scan->last_key &&
	       scan->listed < LEAVES_A_STREAM)
		scan->leaves[scan->listed++] = parent->entries[slot++];
}

/* The stream calls this well ahead of us, and has many reads in flight. */
static bool name_next_leaf(void *arg, uint64_t *page_no)
{
	struct scan *scan = arg;

	if (scan->named == scan->listed)
		return false;
	*page_no = scan->leaves[scan->named++].value;
	return true;
}

static int stream_leaves(struct btree_worker *self, struct scan *scan)
{
	const lfb_stream_options options = {
		.next_page = name_next_leaf,
		.arg = scan,
		.latch = LFB_SHARED,
		.flags = LFB_PIN_BULK_READ, /* So that a long scan leaves the hot pages alone. */
	};
	lfb_stream *stream;
	int error = lfb_stream_open(self->worker, self->tree->file, &options, &stream);

	if (error)
		return error;
	for (unsigned i = 0; i < scan->listed && !scan->done; i++) {
		lfb_page leaf;

		if (scan->leaves[i].key > scan->next_key)
			break; /* The leaf before has split, so our list has a gap. */
		error = lfb_stream_next(stream, &leaf, NULL);
		if (error)
			break;
		visit_leaf(scan, leaf.data);
		lfb_unpin(self->worker, &leaf);
	}
	lfb_stream_close(stream);
	return error;
}

int btree_scan(struct btree_worker *self, uint64_t first, uint64_t last, btree_visitor *visit,
	       void *arg)
{
	struct scan scan = { first, last, .done = first > last, .visit = visit, .arg = arg };
	int error = 0;

	while (!error && !scan.done) {
		lfb_page page;

		error = latch_node(self, scan.next_key, LEAF_LEVEL + 1, LFB_SHARED, &page);
		if (error)
			break;
		const struct node *node = page.data;

		scan.listed = scan.named = 0;
		if (node->head.level == LEAF_LEVEL)
			visit_leaf(&scan, node); /* The root is the only leaf. */
		else
			list_leaves(&scan, node);
		lfb_unpin(self->worker, &page);
		if (scan.listed)
			error = stream_leaves(self, &scan);
	}
	return error;
}
