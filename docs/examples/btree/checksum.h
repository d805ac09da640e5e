/* checksum.h - Tells a whole page or record from a torn one. */
#ifndef BTREE_CHECKSUM_H
#define BTREE_CHECKSUM_H

#include <stdint.h>
#include <string.h>

/* Of whole words. Zeros give 0. */
static inline uint64_t checksum(const void *data, size_t size)
{
	uint64_t hash = 0, word;

	for (size_t at = 0; at < size; at += sizeof(word)) {
		memcpy(&word, (const char *)data + at, sizeof(word));
		hash = (hash ^ word) * UINT64_C(0x9e3779b97f4a7c15);
		hash ^= hash >> 32;
	}
	return hash;
}

#endif
