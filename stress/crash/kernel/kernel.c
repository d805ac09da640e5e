/*
 * kernel.c - How sectors move between the cache, the drive and the medium.
 */
#include <pthread.h>
#include <signal.h>
#include <stddef.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "crash/kernel/state.h"
#include "harness/flags.h"
#include "harness/watchdog.h"
#include "support/require.h"

/* Background work takes up to this many neighbours at a time. */
#define LONGEST_RUN 48

const char *const kernel_paths[KERNEL_ALL_FILES] = { "a.db", "b.db", "a.db.lfb-spare",
						     "b.db.lfb-spare" };
struct kernel_hooks kernel_hooks;
struct kernel *kernel;

/* Not shared: a process dies holding it. */
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

void kernel_lock(void)
{
	pthread_mutex_lock(&lock);
}

void kernel_unlock(void)
{
	pthread_mutex_unlock(&lock);
}

static bool chance(unsigned odds)
{
	return odds && rng_one_in(&kernel->rng, odds);
}

void kernel_boot(uint64_t seed)
{
	if (kernel)
		munmap(kernel, sizeof(*kernel));
	kernel = mmap(NULL, sizeof(*kernel), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1,
		      0);
	REQUIRE(kernel != MAP_FAILED);
	kernel->rng.state = seed;
	for (unsigned i = 0; i < KERNEL_ALL_FILES; i++)
		unlink(kernel_paths[i]);
}

void kernel_set_weather(const struct weather *weather)
{
	kernel_lock();
	kernel->weather = *weather;
	kernel_unlock();
}

struct kernel_counts kernel_counts(void)
{
	kernel_lock();
	struct kernel_counts counts = kernel->counts;
	kernel_unlock();
	return counts;
}

struct cached_file *kernel_find(int fd)
{
	struct stat opened, named;

	if (!kernel || fstat(fd, &opened))
		return NULL;
	for (unsigned i = 0; i < KERNEL_ALL_FILES; i++) {
		struct cached_file *file = &kernel->files[i];

		if (!file->inode && stat(kernel_paths[i], &named) == 0) {
			file->device = named.st_dev;
			file->inode = named.st_ino;
		}
		if (file->inode == opened.st_ino && file->device == opened.st_dev)
			return file;
	}
	return NULL;
}

/* ---- Death ------------------------------------------------------------- */

/* With the lock held, so that no other thread is half way through a step. */
static _Noreturn void die(void)
{
	kill(getpid(), SIGKILL);
	for (;;)
		pause();
}

bool kernel_run(void (*life)(void))
{
	pid_t child = fork();
	int status;

	REQUIRE(child >= 0);
	if (child == 0) {
		watchdog_start(flags.patience_ns);
		life();
		kernel_lock();
		die();
	}
	REQUIRE(waitpid(child, &status, 0) == child);
	return WIFSIGNALED(status) && WTERMSIG(status) == SIGKILL;
}

void kernel_tick(void)
{
	if (kernel->weather.fatal_moment && --kernel->weather.fatal_moment == 0)
		die();
}

/* ---- The cache --------------------------------------------------------- */

static void write_back(struct cached_file *file, struct sector *sector, bool fails)
{
	if (sector->state != SECTOR_DIRTY)
		return;
	if (fails &&
	    (file < kernel->files + KERNEL_FILES || !kernel->weather.spares_never_fail)) { /* K2 */
		sector->state = SECTOR_LOST;
		file->owes_error = true;
		kernel->counts.lost_sectors++;
		return;
	}
	memcpy(sector->drive, sector->cache, SECTOR_SIZE);
	sector->state = SECTOR_CLEAN;
	sector->stale_drive = false;
	sector->stale_medium = true;
}

static void drop(struct sector *sector)
{
	if (sector->state == SECTOR_DIRTY || !sector->stale_drive)
		return;
	memcpy(sector->cache, sector->drive, SECTOR_SIZE);
	sector->state = SECTOR_CLEAN;
	sector->stale_drive = false;
	kernel->counts.reverted_sectors++;
}

void kernel_work_unasked(void)
{
	const struct weather *weather = &kernel->weather;
	struct cached_file *file = &kernel->files[rng_below(
		&kernel->rng, kernel->files[KERNEL_FILES].inode ? KERNEL_ALL_FILES : KERNEL_FILES)];

	if (chance(weather->write_back_odds) && file->length) {
		size_t at = rng_below(&kernel->rng, file->length);
		size_t end = at + rng_below(&kernel->rng, LONGEST_RUN);
		bool fails = chance(weather->failed_write_back_odds);

		for (; at <= end && at < file->length; at++)
			write_back(file, &file->sectors[at], fails);
	}
	if (chance(weather->drop_odds))
		for (size_t at = 0; at < file->length; at++)
			if (file->sectors[at].state != SECTOR_LOST || weather->drops_before_telling)
				drop(&file->sectors[at]);
}

void kernel_release_lost(struct cached_file *file)
{
	for (size_t at = 0; at < file->length; at++)
		if (file->sectors[at].state == SECTOR_LOST)
			file->sectors[at].state = SECTOR_CLEAN;
}

/* Linux starts to write what is dirty, but does not wait, so that stays in the cache. */
void kernel_dont_need(struct cached_file *file, size_t first_sector, size_t end_sector)
{
	for (size_t at = first_sector; at < end_sector && at < file->length; at++) {
		drop(&file->sectors[at]);
		write_back(file, &file->sectors[at],
			   chance(kernel->weather.failed_write_back_odds));
	}
}

void kernel_lose_dirty(void)
{
	kernel_lock();
	for (struct cached_file *file = kernel->files; file < kernel->files + KERNEL_ALL_FILES;
	     file++)
		for (size_t at = 0; at < file->length; at++)
			write_back(file, &file->sectors[at], true);
	kernel_unlock();
}

void kernel_drop_clean(void)
{
	kernel_lock();
	for (unsigned i = 0; i < KERNEL_ALL_FILES; i++)
		for (size_t at = 0; at < kernel->files[i].length; at++)
			drop(&kernel->files[i].sectors[at]);
	kernel_unlock();
}

void kernel_set_length(struct cached_file *file, size_t length)
{
	REQUIRE(length <= KERNEL_SPARE_SECTORS);
	file->longest = length > file->longest ? length : file->longest;
	for (size_t at = length; at < file->length; at++) {
		struct sector *sector = &file->sectors[at];

		memset(sector->cache, 0, SECTOR_SIZE);
		sector->state = SECTOR_DIRTY;
		write_back(file, sector, false);
	}
	file->length = length;
}

void kernel_forget(struct cached_file *file)
{
	memset(file, 0,
	       offsetof(struct cached_file, sectors) + file->longest * sizeof(struct sector));
}

/* ---- Durability -------------------------------------------------------- */

static void flush(struct sector *sector)
{
	if (sector->stale_medium)
		memcpy(sector->medium, sector->drive, SECTOR_SIZE);
	sector->stale_medium = false;
}

bool kernel_sync(struct cached_file *file)
{
	bool loses_some = chance(kernel->weather.failed_sync_odds);

	for (size_t at = 0; at < file->length; at++)
		write_back(file, &file->sectors[at], loses_some && chance(2));
	if (file->owes_error) { /* K3 */
		file->owes_error = false;
		kernel->counts.failed_syncs++;
		if (chance(kernel->weather.fatal_failed_sync_odds))
			die();
		return false;
	}
	kernel_tick();
	for (size_t at = 0; at < file->longest; at++)
		flush(&file->sectors[at]);
	file->durable_length = file->length;
	return true;
}

void kernel_sync_directory(void)
{
	for (unsigned i = 0; i < KERNEL_ALL_FILES; i++)
		kernel->files[i].name_is_durable = access(kernel_paths[i], F_OK) == 0;
}

void kernel_read_durable(unsigned file_no, size_t first_sector, size_t count, void *to)
{
	const struct cached_file *file = &kernel->files[file_no];

	memset(to, 0, count * SECTOR_SIZE);
	kernel_lock();
	for (size_t i = 0; i < count; i++)
		if (file->name_is_durable && first_sector + i < file->durable_length)
			memcpy((char *)to + i * SECTOR_SIZE, file->sectors[first_sector + i].medium,
			       SECTOR_SIZE);
	kernel_unlock();
}

/* K5. What was not durable survives at the odds of @luck. */
static void cut_file(struct cached_file *file, const char *path, unsigned luck)
{
	if (!file->name_is_durable && !chance(luck)) {
		unlink(path);
		kernel_forget(file);
		return;
	}
	if (!chance(luck))
		file->length = file->durable_length;
	for (size_t at = 0; at < file->longest; at++) {
		struct sector *sector = &file->sectors[at];

		if (chance(luck))
			write_back(file, sector, false);
		if (chance(luck))
			flush(sector);
		if (at >= file->length)
			memset(sector->medium, 0, SECTOR_SIZE);
		memcpy(sector->drive, sector->medium, SECTOR_SIZE);
		memcpy(sector->cache, sector->medium, SECTOR_SIZE);
		sector->state = SECTOR_CLEAN;
		sector->stale_drive = sector->stale_medium = false;
	}
	file->durable_length = file->length;
	file->owes_error = false;
	file->name_is_durable = truncate(path, (off_t)(file->length * SECTOR_SIZE)) == 0;
}

void kernel_cut_power(void)
{
	for (unsigned i = 0; i < KERNEL_ALL_FILES; i++)
		cut_file(&kernel->files[i], kernel_paths[i], chance(4) ? 0 : 2);
}
