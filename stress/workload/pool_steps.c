/* pool_steps.c - Checkpoints, the recovery LSN and inspection, amid other threads' changes. */
#include <inttypes.h>

#include "support/pagefile.h"
#include "support/require.h"
#include "workload/steps.h"

#define SAMPLE_PAGES 8

/* Some pages of the main file, and the versions that they had reached before a call. */
struct sample {
	uint64_t first_page, count;
	uint64_t versions[SAMPLE_PAGES];
};

static struct sample take_sample(struct actor *actor)
{
	const struct model_file *model = &actor->world->models[FILE_MAIN];
	struct sample sample = { .count = min_u32(SAMPLE_PAGES, (uint32_t)model->most_pages) };

	sample.first_page = rng_below(&actor->rng, (model->most_pages - sample.count) / 4 + 1);
	for (uint64_t i = 0; i < sample.count; i++)
		sample.versions[i] = model_version(model, sample.first_page + i);
	return sample;
}

/* The oldest sampled version that @fd lacks, or 0. A page caught being written has them all. */
static uint64_t oldest_missing(const struct world *world, const struct sample *sample, int fd)
{
	uint64_t oldest = 0;

	for (uint64_t i = 0; i < sample->count; i++)
		if (pagefile_version(fd, world->page_size, FILE_MAIN, sample->first_page + i) <
		    sample->versions[i])
			oldest = lfb_earlier_lsn(oldest, sample->versions[i]);
	return oldest;
}

static uint64_t oldest_lost_in_crash(const struct world *world, const struct sample *sample)
{
	struct disk *image = disk_crash(world->disk, NULL);
	uint64_t oldest =
		oldest_missing(world, sample, disk_fd(image, world->models[FILE_MAIN].path));

	disk_destroy(image);
	return oldest;
}

bool step_checkpoint(struct actor *actor, struct spot spot)
{
	struct world *world = actor->world;
	lfb_checkpoint_options options = { .write_only = rng_one_in(&actor->rng, 4) };
	struct sample sample = take_sample(actor);
	uint64_t missing = 0;

	options.file = rng_one_in(&actor->rng, 4) ? spot.file : NULL;
	succeeded(actor, lfb_checkpoint_with(actor->worker, &options), 0);
	if (options.file && options.file != world->files[FILE_MAIN])
		return false;

	if (world->plan.medium == MEDIUM_CRASHABLE && !options.write_only)
		missing = oldest_lost_in_crash(world, &sample);
	else if (world->plan.medium != MEDIUM_DIRECT) /* The kernel's cache could go stale. */
		missing = oldest_missing(world, &sample, world->fds[FILE_MAIN]);
	if (missing)
		DIE("a checkpoint left out version %" PRIu64 " of a page", missing);
	return true;
}

static void check_recovery_lsn(struct actor *actor)
{
	struct world *world = actor->world;
	struct sample sample = take_sample(actor);
	uint64_t recovery_lsn = lfb_recovery_lsn(world->pool);

	if (!world->plan.hooked) {
		REQUIRE(recovery_lsn == 0);
	} else if (world->plan.medium == MEDIUM_CRASHABLE) {
		uint64_t lost = oldest_lost_in_crash(world, &sample);

		if (lfb_earlier_lsn(recovery_lsn, lost) != recovery_lsn)
			DIE("the recovery LSN is %" PRIu64 ", yet a crash would lose %" PRIu64,
			    recovery_lsn, lost);
	}
}

static void check_levels(const struct actor *actor)
{
	lfb_stats own, all;

	succeeded(actor, lfb_worker_stats(actor->worker, &own), 0);
	lfb_pool_stats(actor->world->pool, &all);
	REQUIRE(own.hits <= all.hits && own.pages_read <= all.pages_read);
	REQUIRE(all.resident_pages <= all.frames);
}

bool step_inspect(struct actor *actor, struct spot spot)
{
	struct world *world = actor->world;
	size_t cursor = rng_below(&actor->rng, world->plan.frames);
	lfb_resident_page page;
	lfb_stats stats;

	check_recovery_lsn(actor);
	check_levels(actor);
	succeeded(actor, lfb_write_error(actor->worker), 0);
	lfb_pool_stats(world->pool, &stats);
	REQUIRE(stats.frames - world->plan.frames <= world->plan.more_frames &&
		stats.write_errors == 0);
	for (int left = SAMPLE_PAGES; left > 0 && lfb_next_resident(world->pool, &cursor, &page);
	     left--)
		REQUIRE(page.file != spot.file || page.page_no < spot.model->most_pages);
	return true;
}

/* The old worker's popped entries and ring frames go with it, and must not be missed. */
bool step_renew_worker(struct actor *actor, struct spot spot)
{
	lfb_stats stats;

	lfb_worker_close(actor->worker);
	REQUIRE(lfb_worker_open(actor->world->pool, &actor->worker) == 0);
	REQUIRE(lfb_worker_stats(actor->worker, &stats) == 0 && stats.hits + stats.misses == 0);
	lfb_set_kernel_readahead(actor->worker, rng_one_in(&actor->rng, 2));
	return step_read(actor, spot);
}
