/*
 * format.h - What a spare file holds. Users store these, so docs/spare-file.md binds us.
 *
 * It is whole pages: three labels, and then records. A record is a label, copies of some pages,
 * and the same label again.
 */
#ifndef LFB_SPARE_FORMAT_H
#define LFB_SPARE_FORMAT_H

#include "sys/base.h"

#define LFB_SPARE_SUFFIX ".lfb-spare"
#define SPARE_MAGIC "lfbspare"

enum {
	SPARE_VERSION = 1,
	SPARE_LENGTH_PAGE = 2, /* The two before it take turns to hold the floor. */
	SPARE_HEAD_PAGES = 3,
	SPARE_SEGMENT_PAGES = 128,
	SPARE_OFFSET_BITS = 28,
};

/* The same in every label of a spare. */
struct lfb_spare_mark {
	uint64_t salt; /* No label of an earlier life has it, and no page of the host's. */
	uint64_t inode, name_hash; /* Its data file's number, and its own name. */
};

struct lfb_spare_entry {
	uint64_t page_no, checksum;
};

struct lfb_label {
	char magic[8];
	uint64_t version, page_size, checksum;
	struct lfb_spare_mark mark;
	uint64_t floor;	 /* Records below this sequence number are retired. */
	uint64_t length; /* The spare has durably had so many pages. */
	/* A record's. It also voids the earlier copies of pages @void_first up to @void_end. */
	uint64_t sequence, count, void_first, void_end;
	struct lfb_spare_entry entries[];
};

/* A sequence number is an epoch, and a count of pages within it. */
static inline uint64_t sequence_epoch(uint64_t sequence)
{
	return sequence >> SPARE_OFFSET_BITS;
}

static inline uint64_t sequence_offset(uint64_t sequence)
{
	return sequence % (UINT64_C(1) << SPARE_OFFSET_BITS);
}

/* Its page in the spare. Even and odd epochs have segments in turn, so either can grow. */
static inline uint64_t sequence_place(uint64_t sequence)
{
	uint64_t offset = sequence_offset(sequence);
	uint64_t segment = offset / SPARE_SEGMENT_PAGES * 2 + sequence_epoch(sequence) % 2;

	return SPARE_HEAD_PAGES + segment * SPARE_SEGMENT_PAGES + offset % SPARE_SEGMENT_PAGES;
}

static inline uint32_t label_capacity(size_t page_size)
{
	return (uint32_t)((page_size - sizeof(struct lfb_label)) / sizeof(struct lfb_spare_entry));
}

/* @bytes is a multiple of 32. */
uint64_t lfb_spare_checksum(const void *data, size_t bytes);
struct lfb_spare_mark lfb_spare_mark_of(const char *spare_path, uint64_t inode, uint64_t salt);

/* Makes @page a label with nothing else to say. */
struct lfb_label *lfb_label_begin(void *page, size_t page_size, struct lfb_spare_mark mark);
void lfb_label_seal(struct lfb_label *label);
bool lfb_label_has_magic(const struct lfb_label *label);
/* Whether it is sealed, and of this version and page size. */
bool lfb_label_sound(struct lfb_label *label, size_t page_size);

#endif
