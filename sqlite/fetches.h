/* fetches.h - The pages that one connection has lent to SQLite through xFetch. */
#ifndef LFB_SQLITE_FETCHES_H
#define LFB_SQLITE_FETCHES_H

#include <lfbuf.h>

struct fetches;

/* A cursor holds a page for each level of its tree. Past this, SQLite copies. */
enum { MAX_FETCHES = 64 };

/* NULL on failure. */
struct fetches *fetches_open(void);
void fetches_close(struct fetches *fetches);

/* Takes over @pin. Until they are removed, the bytes outlast fork(), as mapped ones would. */
void fetches_add(struct fetches *fetches, void *bytes, size_t size, const lfb_page *pin);
/* Hands back the pin on @bytes, or any pin if that is NULL. False if there is none. */
bool fetches_remove(struct fetches *fetches, const void *bytes, lfb_page *pin);

#endif
