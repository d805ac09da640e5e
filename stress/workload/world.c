/* world.c - Setting a run up, checking from inside the pool's hooks, and the final audit. */
#include "workload/world.h"

#include <fcntl.h>
#include <string.h>
#include <unistd.h>

#include "file/inode.h"
#include "harness/flags.h"
#include "harness/watchdog.h"
#include "kit/policy.h"
#include "kit/team.h"
#include "support/disk_transfer.h"
#include "support/invariants.h"
#include "support/pagefile.h"
#include "support/require.h"
#include "support/scratch.h"
#include "workload/notes.h"

/* Small pages make for more races a second. Direct I/O needs whole blocks. */
#define DIRECT_PAGE_SIZE 4096

enum file_role world_role_of(const struct world *world, const lfb_file *file)
{
	enum file_role role = 0;

	while (strcmp(world->models[role].path, lfb_file_path(file)) != 0)
		role++;
	return role;
}

static const struct model_file *model_of(const struct world *world, const lfb_file *file)
{
	return &world->models[world_role_of(world, file)];
}

static int flush_log(void *arg, uint64_t lsn)
{
	struct world *world = arg;

	world_linger(world);
	return wal_flush(&world->wal, lsn);
}

/* The version may be old: a stream's read can be overtaken, and is then thrown away. */
static int verify_page(void *arg, const lfb_file *file, uint64_t page_no, const void *data)
{
	const struct world *world = arg;

	REQUIRE(page_version(data, world->page_size, model_of(world, file)->number, page_no) !=
		PAGE_DAMAGED);
	return 0;
}

/* No one else may see the page yet, and so no one sees it torn. */
static int decode_page(void *arg, const lfb_file *file, uint64_t page_no, void *data)
{
	(void)file, (void)page_no;
	*(volatile char *)data ^= 1;
	world_linger(arg);
	*(volatile char *)data ^= 1;
	return 0;
}

static int stamp_page(void *arg, const lfb_file *file, uint64_t page_no, void *copy)
{
	const struct world *world = arg;
	const struct model_file *model = model_of(world, file);

	model_expect(model, page_no, page_version(copy, world->page_size, model->number, page_no),
		     "about to be written");
	return 0;
}

static int before_disk_call(void *arg, const struct disk_call *call)
{
	struct world *world = arg;

	world_linger(world);
	if (world->plan.disk_latency_ns)
		team_sleep(world->plan.disk_latency_ns);
	return world->plan.hooked ? wal_guard(&world->wal, call) : 0;
}

static void open_models(struct world *world)
{
	struct model_file *models = world->models;
	uint64_t pages = world->plan.main_pages, few = pages / 16 + 2;
	uint64_t apart = world->plan.apart_pages ? world->plan.apart_pages : 1;

	model_open(&models[FILE_MAIN], "main", FILE_MAIN, pages, pages);
	model_open(&models[FILE_ELASTIC], "elastic", FILE_ELASTIC, 1, 2 * few);
	model_open(&models[FILE_CONSTANT], "constant", FILE_CONSTANT, few, few);
	model_open(&models[FILE_APART], "apart", FILE_APART, apart, apart);
	model_open(&models[FILE_VISITED], "visited", FILE_VISITED, few, few);
	model_open(&models[FILE_PASSING], "passing", FILE_PASSING, 0, 3);
}

static int create_file(const struct world *world, const struct model_file *model)
{
	int fd;

	if (world->disk) {
		disk_add_file(world->disk, model->path, world->page_size, model->number,
			      model->lasting_pages);
		fd = dup(disk_fd(world->disk, model->path));
	} else {
		fd = open(model->path, O_RDWR | O_CREAT | O_EXCL, 0600);
		pagefile_fill(fd, world->page_size, model->number, model->lasting_pages);
	}
	REQUIRE(fd >= 0);
	return fd;
}

static void open_pool(struct world *world)
{
	const struct plan *plan = &world->plan;
	char error[256];
	lfb_pool_options options = {
		.size_bytes = plan->frames * world->page_size,
		.max_size_bytes = (plan->frames + plan->more_frames) * world->page_size,
		.page_size = world->page_size,
		.flush_log = plan->hooked ? flush_log : NULL,
		.verify_page = plan->hooked ? verify_page : NULL,
		.stamp_page = plan->hooked ? stamp_page : NULL,
		.decode_page = plan->hooked ? decode_page : NULL,
		.page_left = plan->hooked ? note_page_left : NULL,
		.side_bytes = plan->hooked ? sizeof(struct note) : 0,
		.time_io = plan->hooked,
		.hook_arg = world,
		.policy = plan->policy,
		.partitions = plan->partitions,
		.no_background_threads = plan->no_reclaimers,
		.prefer_clean = plan->prefer_clean,
		.skip_sync = !world->disk, /* A run would do little but wait for the device. */
		.storage = world->disk ? &disk_storage : NULL,
		.storage_arg = world->disk,
		.error = error,
		.error_size = sizeof(error),
	};

	if (world->disk && plan->gathers)
		options.storage = disk_storage_with_transfer();
	policy_resolve(&options);
	if (design_open(plan->design ? plan->design : flags.design, &options, &world->pool))
		DIE("%s", error);
	REQUIRE(lfb_worker_open(world->pool, &world->worker) == 0);
}

static void open_standing_file(struct world *world, enum file_role role)
{
	int error = lfb_file_open(world->worker, world->models[role].path, world->open_flags,
				  &world->files[role]);

	/* Not every file system has direct I/O. The run then says that it went without. */
	if (error == -EINVAL && world->open_flags) {
		world->plan.medium = MEDIUM_FILE;
		world->open_flags = 0;
		error = lfb_file_open(world->worker, world->models[role].path, 0,
				      &world->files[role]);
	}
	if (error)
		DIE("%s", lfb_last_error(world->worker));
	if (world->plan.overtaking && world->disk)
		world->files[role]->inode->rereads_are_cheap = true;
}

void world_open(struct world *world, const struct plan *plan)
{
	bool direct = plan->medium == MEDIUM_DIRECT;

	*world = (struct world){ .plan = *plan,
				 .page_size = direct ? DIRECT_PAGE_SIZE : SECTOR_SIZE,
				 .open_flags = direct ? LFB_DIRECT : 0 };
	if (direct || plan->medium == MEDIUM_FILE) {
		scratch_enter();
	} else {
		world->disk =
			plan->medium == MEDIUM_MEMORY ? disk_create() : disk_create_crashable();
		disk_set_hook(world->disk, before_disk_call, world);
	}
	open_models(world);
	for (int role = 0; role < FILE_PASSING; role++)
		world->fds[role] = create_file(world, &world->models[role]);
	open_pool(world);
	for (enum file_role role = 0; role < STANDING_FILES; role++)
		open_standing_file(world, role);
	watchdog_watch(world->pool);
}

static void audit_file(const struct world *world, const struct model_file *model, int fd)
{
	uint64_t pages = atomic_load(&model->promised_pages);

	REQUIRE(pagefile_bytes(fd) == pages * world->page_size);
	for (uint64_t page_no = 0; page_no < pages; page_no++)
		model_expect(model, page_no,
			     pagefile_version(fd, world->page_size, model->number, page_no),
			     "on disk after the pool closed");
}

/* Returns how many pages were ever loaded. */
static uint64_t audit_stats(const struct world *world)
{
	uint64_t listed = 0;
	lfb_resident_page page;
	lfb_stats stats;

	for (size_t cursor = 0; lfb_next_resident(world->pool, &cursor, &page);)
		listed++;
	lfb_pool_stats(world->pool, &stats);
	REQUIRE(stats.resident_pages == listed && stats.dirty_pages <= listed);
	REQUIRE(lfb_pinned_frames(world->pool, NULL) == 0);
	return stats.misses;
}

void world_close(struct world *world)
{
	watchdog_excuse();
	require_invariants(world->pool);
	uint64_t loads = audit_stats(world);

	watchdog_watch(NULL);
	if (lfb_pool_close(world->pool))
		DIE("%s", lfb_last_error(world->worker));
	for (int role = 0; role < FILE_PASSING; role++) {
		audit_file(world, &world->models[role], world->fds[role]);
		close(world->fds[role]);
	}
	REQUIRE(load_relaxed(&world->pages_left) == (world->plan.hooked ? loads : 0));
	for (int role = 0; role < FILE_ROLES; role++) {
		notes_require_none(&world->models[role]);
		model_close(&world->models[role]);
	}
	if (world->disk)
		disk_destroy(world->disk);
	else
		scratch_leave();
}
