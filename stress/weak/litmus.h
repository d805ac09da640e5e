/* litmus.h - Small programs whose outcomes C11 settles, to check the model itself. */
#ifndef STRESS_WEAK_LITMUS_H
#define STRESS_WEAK_LITMUS_H

#include <stdbool.h>
#include <stdint.h>

/* Prints each verdict, and returns whether all were right. */
bool litmus_check(uint64_t seed);

#endif
