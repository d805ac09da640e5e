/* waits.h - Summing the time spent waiting, by cache line and instruction. */
#ifndef SIM_WAITS_H
#define SIM_WAITS_H

#include <stdint.h>

/* Does nothing unless sim_waits_start() has been called. */
void waits_add(const volatile void *touched, const void *code, uint64_t ps);

#endif
