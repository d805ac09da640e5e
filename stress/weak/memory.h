/* memory.h - C11's memory, for the running thread. Orders are made of the parts in sites.h. */
#ifndef STRESS_WEAK_MEMORY_H
#define STRESS_WEAK_MEMORY_H

#include "weak/sites.h"

/* One to eight bytes. */
struct word {
	void *address;
	size_t size;
};

uint64_t word_get(struct word word);
void word_set(struct word word, uint64_t value);

void memory_reset(void);
/* The new thread knows what the running one does; and the running one what an ended one did. */
void memory_fork(unsigned thread);
void memory_join(unsigned thread);

/* It may be stale. */
uint64_t memory_load(struct word word, unsigned order);
void memory_store(struct word word, uint64_t value, unsigned order);
/* A read-modify-write, which always follows the latest store. */
void memory_update(struct word word, uint64_t value, unsigned order);
/* Returns what it read. If that is not @expected it was only a load, and may be stale. */
uint64_t memory_cas(struct word word, uint64_t expected, uint64_t value, unsigned order,
		    unsigned if_unequal);
void memory_fence(unsigned order);

/* These come just before a plain access, and end the run if it is a data race. */
void memory_read(struct word word);
void memory_write(struct word word);

/* In this run. One run in eight has no stale load. */
bool memory_has_been_stale(void);
/* Whether the thread's last load of @word could have waited, and read what is there now. */
bool memory_load_may_be_late(struct word word);

#endif
