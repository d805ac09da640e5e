/*
 * fingerprints.h - Knowing the right page in a file that has no stamps.
 *
 * Reading the file beforehand could take hours, and would warm the kernel's
 * cache. So the first operation on each key records the fingerprint that it
 * saw, later ones must see the same, and after the run pread() confirms them all.
 */
#ifndef BENCH_WORKLOADS_FINGERPRINTS_H
#define BENCH_WORKLOADS_FINGERPRINTS_H

#include "workloads/data.h"
#include "workloads/keys.h"

/* Room for those of @count keys, none yet recorded; free() frees it. */
struct fingerprint *fingerprints_new(size_t count);

/* A hash of words from across the page; never 0. A view may race with it. */
uint32_t fingerprint_of(const void *page, size_t page_size);

/* The fingerprint recorded for a key, which is @seen if it had none. */
uint32_t fingerprint_recorded(const struct keys *keys, size_t index, uint32_t seen);

/* Compares all that were recorded with the file, and calls fail() if one differs. */
void fingerprints_confirm(const struct keys *keys, const struct data_file *data, unsigned threads);

#endif
