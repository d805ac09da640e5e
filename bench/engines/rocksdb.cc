/*
 * rocksdb.cc - RocksDB's two block caches, used as its table reader uses them.
 *
 * Keys are 16 bytes, and a miss reads into a new allocation and inserts it.
 * Metadata is not charged, so a cache holds as many pages as an lfbuf pool.
 * Builds against RocksDB 7.8 and 11.
 */
#include <algorithm>
#include <cstdlib>
#include <memory>

#include <rocksdb/cache.h>
#include <rocksdb/version.h>
#if ROCKSDB_MAJOR >= 8
#include <rocksdb/advanced_cache.h>
#endif

extern "C" {
#include "engines/disk.h"
#include "engines/loop.h"
#include "kit/memory.h"
}

namespace
{

using rocksdb::Cache;
using rocksdb::Slice;

struct block_cache {
	std::shared_ptr<Cache> cache;
	struct disk disk;
	size_t charge;
};

/*
 * RocksDB counts its shards from the capacity in bytes, so a shard may be smaller than one
 * large page. Charged as 8 KiB, such pages get shards that hold 64 or more.
 */
size_t charge_of(const config *config)
{
	return std::min<size_t>(config->page_size, 8192);
}

#if ROCKSDB_MAJOR >= 8
void free_page(void *page, rocksdb::MemoryAllocator *)
{
	free(page);
}

const Cache::CacheItemHelper page_helper(rocksdb::CacheEntryRole::kDataBlock, free_page);

rocksdb::Status insert(Cache &cache, Slice key, void *page, size_t size, Cache::Handle **handle)
{
	return cache.Insert(key, page, &page_helper, size, handle);
}
#else
void free_page(const Slice &, void *page)
{
	free(page);
}

rocksdb::Status insert(Cache &cache, Slice key, void *page, size_t size, Cache::Handle **handle)
{
	return cache.Insert(key, page, size, free_page, handle);
}
#endif

char *rocksdb_version()
{
	return must_format("RocksDB %s", rocksdb::GetRocksVersionAsString().c_str());
}

std::shared_ptr<Cache> new_hyper_clock(const config *config)
{
	rocksdb::HyperClockCacheOptions options(config->pool_pages * charge_of(config),
						charge_of(config));

	options.metadata_charge_policy = rocksdb::kDontChargeCacheMetadata;
	return options.MakeSharedCache();
}

std::shared_ptr<Cache> new_lru(const config *config)
{
	rocksdb::LRUCacheOptions options;

	options.capacity = config->pool_pages * charge_of(config);
	options.metadata_charge_policy = rocksdb::kDontChargeCacheMetadata;
	return rocksdb::NewLRUCache(options);
}

template <std::shared_ptr<Cache> new_cache(const config *)>
void *rocksdb_open(const config *config, const data_file *data)
{
	try {
		auto blocks = std::make_unique<block_cache>();

		blocks->cache = new_cache(config);
		blocks->charge = charge_of(config);
		return disk_open(&blocks->disk, config, data) ? blocks.release() : nullptr;
	} catch (const std::exception &error) {
		fail("RocksDB cannot make a cache of that size: %s", error.what());
		return nullptr;
	}
}

void rocksdb_close(void *cache)
{
	std::unique_ptr<block_cache> blocks(static_cast<block_cache *>(cache));

	disk_close(&blocks->disk);
}

/*
 * A jemalloc arena grows by mappings that start small, and whose ends are too short for huge
 * pages. After one large block they are large. The block is never touched.
 */
void rocksdb_attach(client *)
{
	void *volatile block = malloc(size_t{ 64 } << 20);

	free(block);
}

Cache::Handle *load(block_cache &blocks, Slice key, uint64_t page_no)
{
	void *page = disk_new_page(&blocks.disk);
	Cache::Handle *handle = nullptr;

	if (disk_read(&blocks.disk, page_no, page)) {
		auto status = insert(*blocks.cache, key, page, blocks.charge, &handle);

		if (status.ok())
			return handle;
		fail("RocksDB: %s", status.ToString().c_str());
	}
	free(page);
	return nullptr;
}

LOOP_INLINE bool rocksdb_read(client *client, visit *visit)
{
	auto &blocks = *static_cast<block_cache *>(client->cache);
	const uint64_t file_and_page[2] = { 1, visit->page_no };
	const Slice key(reinterpret_cast<const char *>(file_and_page), sizeof(file_and_page));
	Cache::Handle *handle = blocks.cache->Lookup(key);

	if (!handle) {
		client->tally.misses++;
		handle = load(blocks, key, visit->page_no);
		if (!handle)
			return false;
	}
	look(visit, blocks.cache->Value(handle));
	blocks.cache->Release(handle);
	return true;
}

void rocksdb_perform(client *client, batch batch)
{
	loop_perform(client, batch, rocksdb_read, nullptr);
}

constexpr engine rocksdb_engine(const char *name, decltype(engine::open) open)
{
	engine result{};

	result.name = name;
	result.version = rocksdb_version;
	result.open = open;
	result.close = rocksdb_close;
	result.attach = rocksdb_attach;
	result.perform = rocksdb_perform;
	return result;
}

} // namespace

const engine hyper_clock_engine = rocksdb_engine("rocksdb-hcc", rocksdb_open<new_hyper_clock>);
const engine lru_cache_engine = rocksdb_engine("rocksdb-lru", rocksdb_open<new_lru>);
