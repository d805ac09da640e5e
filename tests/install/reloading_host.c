/* reloading_host.c - Loads and unloads a plug-in, whose user thread outlives it each time. */
#include <dirent.h>
#include <dlfcn.h>
#include <err.h>
#include <limits.h>
#include <malloc.h>
#include <pthread.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

#include "check.h"

#define ROUNDS 2000
/* A leak costs at least malloc's smallest chunk, 32 bytes, a round. Its caches cost less. */
#define HEAP_SLACK_BYTES (ROUNDS * 16)
/* The kernel's flags for a task that has been joined but is still listed, and for io_uring's. */
#define PF_EXITING 0x4
#define PF_IO_WORKER 0x10

static void (*visit)(const char *path);
static pthread_barrier_t turn;

static void *use_and_linger(void *arg)
{
	visit("data");
	pthread_barrier_wait(&turn);
	pthread_barrier_wait(&turn); /* The plug-in is gone. */
	return arg;
}

static size_t keys_in_use(void)
{
	pthread_key_t keys[PTHREAD_KEYS_MAX];
	size_t made = 0;

	while (made < PTHREAD_KEYS_MAX && pthread_key_create(&keys[made], NULL) == 0)
		made++;
	for (size_t i = 0; i < made; i++)
		pthread_key_delete(keys[i]);
	return PTHREAD_KEYS_MAX - made;
}

static int is_number(const struct dirent *entry)
{
	return entry->d_name[0] != '.';
}

static int is_live_thread(const struct dirent *entry)
{
	char text[512];
	unsigned flags;

	snprintf(text, sizeof(text), "/proc/self/task/%s/stat", entry->d_name);
	FILE *file = is_number(entry) ? fopen(text, "re") : NULL;
	if (!file)
		return false;
	bool listed = fgets(text, sizeof(text), file);
	fclose(file);
	if (!listed)
		return false;
	CHECK(sscanf(strrchr(text, ')'), ") %*c %*d %*d %*d %*d %*d %u", &flags) == 1);
	return !(flags & (PF_EXITING | PF_IO_WORKER));
}

static size_t count_entries(const char *path, int (*counts)(const struct dirent *))
{
	DIR *folder = opendir(path);
	size_t count = 0;

	CHECK(folder);
	for (const struct dirent *entry; (entry = readdir(folder));)
		count += (size_t)counts(entry);
	closedir(folder);
	return count;
}

/* Bytes, since neighbouring mappings merge. The heap and the stack grow as they please. */
static size_t mapped_bytes(const char *name)
{
	FILE *maps = fopen("/proc/self/maps", "re");
	char line[PATH_MAX + 128];
	size_t bytes = 0, start, end;

	CHECK(maps);
	while (fgets(line, sizeof(line), maps)) {
		CHECK(sscanf(line, "%zx-%zx", &start, &end) == 2);
		if (strstr(line, name) && !strstr(line, "[heap]") && !strstr(line, "[stack]"))
			bytes += end - start;
	}
	fclose(maps);
	return bytes;
}

static void load_use_and_unload(const char *path)
{
	void *plugin = dlopen(path, RTLD_NOW);
	pthread_t thread;

	if (!plugin)
		errx(1, "%s", dlerror());
	*(void **)&visit = dlsym(plugin, "visit");
	CHECK(visit && mapped_bytes(path) > 0);
	CHECK(pthread_create(&thread, NULL, use_and_linger, NULL) == 0);
	pthread_barrier_wait(&turn);
	CHECK(dlclose(plugin) == 0 && mapped_bytes(path) == 0);
	pthread_barrier_wait(&turn);
	CHECK(pthread_join(thread, NULL) == 0);
}

static bool leaked(const char *what, size_t before, size_t after, size_t slack)
{
	printf("%s: %zu before, %zu after\n", what, before, after);
	return after > before + slack;
}

int main(int argc, char **argv)
{
	char path[PATH_MAX];

	if (argc != 2 || !realpath(argv[1], path))
		errx(2, "usage: %s PLUGIN", argv[0]);
	mallopt(M_ARENA_MAX, 1); /* Or a thread may map an arena, in any round. */
	pthread_barrier_init(&turn, NULL, 2);
	size_t keys = keys_in_use(), descriptors = count_entries("/proc/self/fd", is_number);

	load_use_and_unload(path); /* The C library keeps some memory from the first. */
	size_t mapped = mapped_bytes(""), heap = mallinfo2().uordblks;
	for (int round = 1; round < ROUNDS; round++)
		load_use_and_unload(path);

	bool bad = leaked("heap bytes", heap, mallinfo2().uordblks, HEAP_SLACK_BYTES);
	bad |= leaked("mapped bytes", mapped, mapped_bytes(""), 0);
	bad |= leaked("thread keys", keys, keys_in_use(), 0);
	bad |= leaked("descriptors", descriptors, count_entries("/proc/self/fd", is_number), 0);
	bad |= leaked("threads", 1, count_entries("/proc/self/task", is_live_thread), 0);
	return bad;
}
