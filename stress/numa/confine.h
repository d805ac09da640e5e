/* confine.h - What administrators and containers do to a process. Each outlasts an exec. */
#ifndef NUMA_CONFINE_H
#define NUMA_CONFINE_H

#include "machine.h"

/* To the memory and the CPUs of @machine. */
void enter_cpuset(const struct machine *machine);
/* To its memory, as numactl --membind does. */
void bind_memory(const struct machine *machine);
/* Likewise, with a flag that get_mempolicy() then reports as part of the mode. */
void bind_memory_static(const struct machine *machine);
void bind_memory_relative(const struct machine *machine);

void refuse_mbind(const struct machine *machine);
/* As Docker's default filter does. */
void refuse_numa_calls(const struct machine *machine);
void hide_sysfs(const struct machine *machine);

#endif
