/* machine.h - What a simulated machine's steps cost. docs/simulator.md has the model. */
#ifndef SIM_MACHINE_H
#define SIM_MACHINE_H

#define SIM_MAX_CORES 256U
#define SIM_MAX_NODES 8U

/* A profile's keys. */
#define SIM_MACHINE_FIELDS(X)                                                                      \
	X(nodes)                                                                                   \
	X(cluster_cores)                                                                           \
	X(core_cache_kb)                                                                           \
	X(node_cache_kb)                                                                           \
	X(cycle_ns)                                                                                \
	X(access_ns)                                                                               \
	X(atomic_ns)                                                                               \
	X(pause_ns)                                                                                \
	X(node_cache_ns)                                                                           \
	X(memory_ns)                                                                               \
	X(remote_memory_ns)                                                                        \
	X(cluster_line_ns)                                                                         \
	X(node_line_ns)                                                                            \
	X(remote_line_ns)                                                                          \
	X(cluster_gap_ns)                                                                          \
	X(node_gap_ns)                                                                             \
	X(remote_gap_ns)                                                                           \
	X(waiter_ns)                                                                               \
	X(hold_ns)                                                                                 \
	X(system_call_ns)                                                                          \
	X(wake_call_ns)                                                                            \
	X(wake_delay_ns)                                                                           \
	X(switch_ns)                                                                               \
	X(slice_ns)                                                                                \
	X(io_call_ns)                                                                              \
	X(io_kb_ns)

struct sim_machine {
#define X(name) double name;
	SIM_MACHINE_FIELDS(X)
#undef X
};

#endif
