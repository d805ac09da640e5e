/*
 * allocator.c - jemalloc's settings for "lfb-bench run". MALLOC_CONF overrides them.
 *
 * lfbuf asks for huge pages, so the rivals get them too, for all that they allocate. The other
 * commands keep the defaults, since some of them measure memory.
 */
#include <string.h>

/* jemalloc reads this when it starts. */
__attribute__((visibility("default"))) const char *malloc_conf;

static void configure(int argc, char **argv, char **environment)
{
	(void)environment;
	/* With no threshold, a large block grows the thread's own arena: see rocksdb_attach(). */
	if (argc > 1 && strcmp(argv[1], "run") == 0)
		malloc_conf = "thp:always,oversize_threshold:0";
}

/* A constructor would be too late: those of the libraries run first, and allocate. */
__attribute__((section(".preinit_array"), used)) static __typeof__(configure) *const first =
	configure;
