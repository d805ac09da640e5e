/* engine.c - The list of engines. */
#include "engines/engine.h"

#include "kit/memory.h"

#ifdef HAVE_ROCKSDB
#define IF_ROCKSDB(engine) (engine)
#else
#define IF_ROCKSDB(engine) NULL
#endif

#ifdef HAVE_BDB
#define IF_BDB(engine) (engine)
#else
#define IF_BDB(engine) NULL
#endif

static const struct {
	const char *name;
	const struct engine *engine;
} engines[] = {
	{ "lfbuf", &lfbuf_engine },
	{ "rocksdb-hcc", IF_ROCKSDB(&hyper_clock_engine) },
	{ "rocksdb-lru", IF_ROCKSDB(&lru_cache_engine) },
	{ "bdb", IF_BDB(&bdb_engine) },
	{ "pread", &pread_engine },
	{ "mmap", &mmap_engine },
	{ "floor", &floor_engine },
};

const char *engine_name(size_t index)
{
	return index < COUNT_OF(engines) ? engines[index].name : NULL;
}

const struct engine *engine_at(size_t index)
{
	return engines[index].engine;
}
