/* disk_transfer.h - The test disk, with a transfer() that works backwards and drops its errors. */
#ifndef SUPPORT_DISK_TRANSFER_H
#define SUPPORT_DISK_TRANSFER_H

#include "support/disk.h"
#include "support/require.h"

static inline void disk_transfer(void *disk, void *handle, bool is_write, lfb_transfer *transfers,
				 size_t count, lfb_advice advice)
{
	REQUIRE(count >= 2 && count <= 64);
	while (count--) {
		lfb_transfer *each = &transfers[count];
		int64_t moved = is_write ? disk_storage.write(disk, handle, each->parts,
							      each->count, each->offset)
					 : disk_storage.read(disk, handle, each->parts, each->count,
							     each->offset, advice);

		REQUIRE(each->moved == 0);
		each->moved = moved > 0 ? (size_t)moved : 0;
	}
}

/* For one thread at a time, while no pool uses an earlier result. */
static inline const lfb_storage *disk_storage_with_transfer(void)
{
	static lfb_storage storage;

	storage = disk_storage;
	storage.transfer = disk_transfer;
	return &storage;
}

#endif
