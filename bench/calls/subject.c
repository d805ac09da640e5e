/* subject.c - Filling a pool with pages, files and workers. */
#include "calls/subject.h"

#include <stdlib.h>

#include "kit/memory.h"

void subject_open_pool(struct subject *subject)
{
	const struct subject_setting *setting = &subject->setting;
	struct fixture *fixture = &subject->fixture;

	*fixture = fixture_open(setting->pool_bytes, setting->no_sync);
	subject->file = fixture_open_file(fixture, &subject->data, 0);
	subject->cursor = 0;

	lfb_file *ballast = fixture_open_file(fixture, &subject->ballast, 0);

	/* One frame stays empty, so that no call has to evict. */
	for (uint64_t page_no = 1; page_no < data_pages(&subject->ballast); page_no++)
		fixture_read(fixture, ballast, page_no);
	for (unsigned i = 0; i < setting->files; i++)
		fixture_open_file(fixture, &subject->others[i], 0);
	/* Each pins a page, since a pool might overlook a worker that never had. */
	for (unsigned i = 0; i < setting->workers; i++)
		fixture_read(&(struct fixture){ fixture->pool, fixture_worker(fixture) }, ballast,
			     1);
	/* A file counts as unsynced from its open. */
	fixture_check(fixture, lfb_checkpoint(fixture->worker));
}

void subject_open(struct subject *subject, const struct subject_setting *setting)
{
	*subject = (struct subject){
		.setting = *setting,
		.others = must_calloc(setting->files, sizeof(*subject->others)),
		.page_no = setting->file_pages - 1,
	};
	fixture_sparse(&subject->data, setting->file_pages);
	fixture_sparse(&subject->ballast, setting->pool_bytes / FIXTURE_PAGE_SIZE);
	for (unsigned i = 0; i < setting->files; i++)
		fixture_sparse(&subject->others[i], 1);
	subject_open_pool(subject);
}

void subject_close(struct subject *subject)
{
	fixture_close(&subject->fixture);
	data_close(&subject->data);
	data_close(&subject->ballast);
	for (unsigned i = 0; i < subject->setting.files; i++)
		data_close(&subject->others[i]);
	free(subject->others);
}
