/* staging.c - The lowest free buffer is lent, so only as many are touched as are used at once. */
#include "io/staging.h"

#include "sys/memory.h"

#define BUFFER_BYTES ((size_t)256 << 10)
#define MOST_BUFFERS 64U

int lfb_staging_open(struct lfb_staging *staging, size_t page_size, uint32_t frame_count)
{
	staging->buffer_bytes = page_size > BUFFER_BYTES ? page_size : BUFFER_BYTES;
	/* Enough for the quarter of the frames that batches may hold. */
	staging->buffers = clamp_u32(
		frame_count / 4 / (uint32_t)(staging->buffer_bytes / page_size), 1, MOST_BUFFERS);
	atomic_init(&staging->free, UINT64_MAX >> (MOST_BUFFERS - staging->buffers));

	size_t bytes = staging->buffers * staging->buffer_bytes;
	staging->memory = lfb_undumped(lfb_map(bytes), bytes);
	return staging->memory ? 0 : -ENOMEM;
}

void lfb_staging_close(struct lfb_staging *staging)
{
	lfb_unmap(staging->memory, staging->buffers * staging->buffer_bytes);
}

char *lfb_staging_borrow(struct lfb_staging *staging)
{
	uint64_t free = load_relaxed(&staging->free);

	/* Pairs with lfb_staging_return(): the last borrower has finished with the bytes. */
	while (free && !cas(&staging->free, &free, free & (free - 1)))
		;
	return free ? staging->memory + (size_t)__builtin_ctzll(free) * staging->buffer_bytes
		    : NULL;
}

void lfb_staging_return(struct lfb_staging *staging, const char *buffer)
{
	atomic_fetch_or(&staging->free,
			UINT64_C(1) << (size_t)(buffer - staging->memory) / staging->buffer_bytes);
}
