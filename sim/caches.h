/* caches.h - What each access to memory costs. */
#ifndef SIM_CACHES_H
#define SIM_CACHES_H

#include <stdbool.h>
#include <stdint.h>

enum access { READ, WRITE, UPDATE };

void caches_begin(uint64_t seed);
void caches_end(void);

/* Returns at the virtual time when the access takes effect. @code is the instruction after it. */
void caches_access(const volatile void *address, enum access access, const void *code);

#endif
