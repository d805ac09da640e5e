/*
 * loop.h - The one loop that every engine runs under.
 *
 * A hit takes about 10 ns, so the loop is a template: each engine instantiates
 * it with its own steps, and the compiler leaves no indirect call and no test of
 * a setting inside. This header is also read as C++.
 */
#ifndef BENCH_ENGINES_LOOP_H
#define BENCH_ENGINES_LOOP_H

#include <inttypes.h>

#include "engines/engine.h"
#include "kit/stop.h"
#include "workloads/fingerprints.h"

#define LOOP_INLINE static inline __attribute__((always_inline))

/* One operation. A step finds the page, holds it, shows it to look() and lets go. */
struct visit {
	uint64_t page_no;
	size_t fingerprinted_size; /* 0 if pages have stamps. */
	uint64_t seen;
	void *own; /* The client's, held in a register as an engine would hold its handles. */
};

/* Returns false after calling fail(). */
typedef bool loop_step(struct client *client, struct visit *visit);

/* A view's read races with the frame's reuse by design, and is validated afterwards. */
#ifndef SIMULATED
__attribute__((no_sanitize("thread")))
#endif
static inline uint64_t
stamp_in(const void *page)
{
	return ((const struct page_head *)page)->stamp;
}

LOOP_INLINE void look(struct visit *visit, const void *page)
{
	visit->seen = visit->fingerprinted_size ? fingerprint_of(page, visit->fingerprinted_size)
						: stamp_in(page);
}

LOOP_INLINE void look_and_update(struct visit *visit, void *page)
{
	look(visit, page);
	((struct page_head *)page)->updates++;
}

LOOP_INLINE void loop_over(struct client *client, struct batch batch, loop_step *read,
			   loop_step *update, size_t fingerprinted_size, bool dependent)
{
	const uint32_t *key = batch.keys->at + batch.first, *end = key + batch.count;
	uint64_t link = 0;
	void *own = client->own;

	for (; key < end; key++) {
		struct visit visit = { key_page(*key) + link, fingerprinted_size, 0, own };

		if (update && __builtin_expect(*key & KEY_UPDATE, 0)) {
			if (!update(client, &visit))
				return;
			client->tally.updates++;
		} else if (!read(client, &visit)) {
			return;
		}

		uint64_t right =
			fingerprinted_size
				? fingerprint_recorded(batch.keys, (size_t)(key - batch.keys->at),
						       (uint32_t)visit.seen)
				: stamp_of(visit.page_no);

		if (dependent) {
			/* Zero, but neither compiler nor CPU knows until the page has been read. */
			link = visit.seen ^ right;
			__asm__ volatile("" : "+r"(link));
		}
		if (visit.seen != right) {
			fail("%s served the wrong contents for page %" PRIu64,
			     client->config->engine->name, visit.page_no);
			return;
		}
	}
}

/* @update is NULL for an engine that only reads. */
LOOP_INLINE void loop_perform(struct client *client, struct batch batch, loop_step *read,
			      loop_step *update)
{
	size_t page_size = client->config->page_size;
	bool dependent = client->config->dependent;

	if (batch.keys->fingerprints && dependent)
		loop_over(client, batch, read, NULL, page_size, true);
	else if (batch.keys->fingerprints)
		loop_over(client, batch, read, NULL, page_size, false);
	else if (dependent)
		loop_over(client, batch, read, update, 0, true);
	else
		loop_over(client, batch, read, update, 0, false);
}

#endif
