/* format.c - Labels and checksums. */
#include "spare/format.h"

#include <string.h>

/* The checksum is Yann Collet's XXH64 with seed 0, so other programs can check a spare. */
#define PRIME_1 UINT64_C(0x9e3779b185ebca87)
#define PRIME_2 UINT64_C(0xc2b2ae3d27d4eb4f)
#define PRIME_3 UINT64_C(0x165667b19e3779f9)
#define PRIME_4 UINT64_C(0x85ebca77c2b2ae63)
#define LANES 4
#define NAME_BYTES 256

static uint64_t rotate(uint64_t word, unsigned bits)
{
	return word << bits | word >> (64 - bits);
}

static uint64_t absorb(uint64_t lane, uint64_t word)
{
	return rotate(lane + word * PRIME_2, 31) * PRIME_1;
}

uint64_t lfb_spare_checksum(const void *data, size_t bytes)
{
	uint64_t lanes[LANES] = { PRIME_1 + PRIME_2, PRIME_2, 0, -PRIME_1 }, words[LANES];

	for (size_t at = 0; at < bytes; at += sizeof(words)) {
		memcpy(words, (const char *)data + at, sizeof(words));
		lanes[0] = absorb(lanes[0], words[0]);
		lanes[1] = absorb(lanes[1], words[1]);
		lanes[2] = absorb(lanes[2], words[2]);
		lanes[3] = absorb(lanes[3], words[3]);
	}
	uint64_t sum = rotate(lanes[0], 1) + rotate(lanes[1], 7) + rotate(lanes[2], 12) +
		       rotate(lanes[3], 18);

	for (unsigned i = 0; i < LANES; i++)
		sum = (sum ^ absorb(0, lanes[i])) * PRIME_1 + PRIME_4;
	sum += bytes;
	sum = (sum ^ sum >> 33) * PRIME_2;
	sum = (sum ^ sum >> 29) * PRIME_3;
	return sum ^ sum >> 32;
}

struct lfb_spare_mark lfb_spare_mark_of(const char *spare_path, uint64_t inode, uint64_t salt)
{
	const char *slash = strrchr(spare_path, '/'), *name = slash ? slash + 1 : spare_path;
	char padded[NAME_BYTES] = { 0 };

	memcpy(padded, name, strnlen(name, sizeof(padded)));
	return (struct lfb_spare_mark){ salt, inode, lfb_spare_checksum(padded, sizeof(padded)) };
}

struct lfb_label *lfb_label_begin(void *page, size_t page_size, struct lfb_spare_mark mark)
{
	struct lfb_label *label = memset(page, 0, page_size);

	memcpy(label->magic, SPARE_MAGIC, sizeof(label->magic));
	label->version = SPARE_VERSION;
	label->page_size = page_size;
	label->mark = mark;
	return label;
}

void lfb_label_seal(struct lfb_label *label)
{
	label->checksum = 0;
	label->checksum = lfb_spare_checksum(label, label->page_size);
}

bool lfb_label_has_magic(const struct lfb_label *label)
{
	return memcmp(label->magic, SPARE_MAGIC, sizeof(label->magic)) == 0;
}

bool lfb_label_sound(struct lfb_label *label, size_t page_size)
{
	uint64_t claimed = label->checksum;

	if (!lfb_label_has_magic(label) || label->version != SPARE_VERSION ||
	    label->page_size != page_size || label->count > label_capacity(page_size))
		return false;
	lfb_label_seal(label);
	return label->checksum == claimed;
}
