/* file_set.c - The files that the passes of a merge share. */
#include "merge/file_set.h"

#include <stdlib.h>

#include "calls/fixture.h"
#include "kit/memory.h"

static void or_exit(bool done)
{
	if (!done)
		exit(EXIT_FAILURE);
}

void file_set_create(struct file_set *set, unsigned count, uint64_t pages, bool direct)
{
	*set = (struct file_set){ .files = must_calloc(count, sizeof(*set->files)),
				  .count = count,
				  .pages_each = pages / count,
				  .direct = direct };
	for (unsigned i = 0; i < count; i++)
		or_exit(data_create(&set->files[i], FIXTURE_PAGE_SIZE, set->pages_each,
				    (count - i) * set->pages_each));
}

void file_set_prepare(const struct file_set *set)
{
	for (struct data_file *data = set->files; data < set->files + set->count; data++)
		or_exit(set->direct ? data_make_cold(data) : data_make_warm(data));
}

void file_set_close(struct file_set *set)
{
	for (struct data_file *data = set->files; data < set->files + set->count; data++) {
		data->updates = set->version * set->pages_each;
		or_exit(!set->version || data_audit(data));
		data_close(data);
	}
	free(set->files);
}
