/* profile.h - Reading a machine's profile. */
#ifndef BENCH_SIMULATED_PROFILE_H
#define BENCH_SIMULATED_PROFILE_H

#include "sim/machine.h"

/* The built-in ones, up to a NULL. The first is the default. */
const char *profile_name(unsigned index);

/* A built-in profile, or else the file of that name. Exits with the reason if it will not do. */
struct sim_machine profile_load(const char *name);

#endif
