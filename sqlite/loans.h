/* loans.h - The memory that one connection has lent to SQLite: pages, and the wal-index. */
#ifndef LFB_SQLITE_LOANS_H
#define LFB_SQLITE_LOANS_H

#include <lfbuf.h>

struct loans;

/* A cursor holds a page for each level of its tree. Past this, SQLite copies. */
enum { MAX_LENT_PAGES = 64 };

/* NULL on failure. */
struct loans *loans_open(void);
void loans_close(struct loans *loans);

/* Takes over @pin. Until they are taken back, the bytes outlast fork(), as mapped ones would. */
void loans_lend_page(struct loans *loans, void *bytes, size_t size, const lfb_page *pin);
/* Hands back the pin on @bytes, or any pin if that is NULL. False if there is none. */
bool loans_take_page(struct loans *loans, const void *bytes, lfb_page *pin);

/* Another address for a region of the wal-index, shared with no child. NULL without memory. */
volatile void *loans_lend_region(struct loans *loans, volatile void *shared, size_t size);
void loans_take_regions(struct loans *loans);

#endif
