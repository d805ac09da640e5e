/*
 * every_atomic.h - Makes the library's atomic operations into pause points.
 *
 * Named points mark the races that someone thought of. For the rest, the scheduler's
 * copy of the library is compiled with this header in front of each file, so a thread
 * can also lose its turn before every atomic operation, whatever its ordering.
 *
 * It takes over the compiler's builtins, to which every spelling in <stdatomic.h> comes
 * down. An operator on an atomic object is beyond it; `skipped-atomics` finds those.
 */
#ifndef STRESS_INTERLEAVE_EVERY_ATOMIC_H
#define STRESS_INTERLEAVE_EVERY_ATOMIC_H

/* Nested operations shadow each other's temporaries, as in <stdatomic.h> itself. */
#pragma GCC system_header

#include "interleave/scheduler.h"

#define STEP() scheduler_step(__func__, __LINE__, sizeof(__func__))

/* Operands come first, since they may hold atomic operations of their own. */
#define STEP_1(operation, object, ...)                                                             \
	__extension__({                                                                            \
		__auto_type step_object = (object);                                                \
		STEP();                                                                            \
		operation(step_object, __VA_ARGS__);                                               \
	})
#define STEP_2(operation, object, operand, ...)                                                    \
	__extension__({                                                                            \
		__auto_type step_operand = (operand);                                              \
		STEP_1(operation, object, step_operand, __VA_ARGS__);                              \
	})
#define STEP_3(operation, object, expected, desired, ...)                                          \
	__extension__({                                                                            \
		__auto_type step_desired = (desired);                                              \
		STEP_2(operation, object, expected, step_desired, __VA_ARGS__);                    \
	})

/* As the headers in include/ spell them. */
#define __atomic_load_n(...) STEP_1(__atomic_load_n, __VA_ARGS__)
#define __atomic_store_n(...) STEP_2(__atomic_store_n, __VA_ARGS__)
#define __atomic_fetch_add(...) STEP_2(__atomic_fetch_add, __VA_ARGS__)
#define __atomic_sub_fetch(...) STEP_2(__atomic_sub_fetch, __VA_ARGS__)
#define __atomic_compare_exchange_n(...) STEP_3(__atomic_compare_exchange_n, __VA_ARGS__)
#define __atomic_thread_fence(order) (STEP(), __atomic_thread_fence(order))

#ifdef __clang__
#define __c11_atomic_thread_fence(order) (STEP(), __c11_atomic_thread_fence(order))
#define __c11_atomic_load(...) STEP_1(__c11_atomic_load, __VA_ARGS__)
#define __c11_atomic_store(...) STEP_2(__c11_atomic_store, __VA_ARGS__)
#define __c11_atomic_exchange(...) STEP_2(__c11_atomic_exchange, __VA_ARGS__)
#define __c11_atomic_fetch_add(...) STEP_2(__c11_atomic_fetch_add, __VA_ARGS__)
#define __c11_atomic_fetch_sub(...) STEP_2(__c11_atomic_fetch_sub, __VA_ARGS__)
#define __c11_atomic_fetch_and(...) STEP_2(__c11_atomic_fetch_and, __VA_ARGS__)
#define __c11_atomic_fetch_or(...) STEP_2(__c11_atomic_fetch_or, __VA_ARGS__)
#define __c11_atomic_fetch_xor(...) STEP_2(__c11_atomic_fetch_xor, __VA_ARGS__)
#define __c11_atomic_compare_exchange_strong(...)                                                  \
	STEP_3(__c11_atomic_compare_exchange_strong, __VA_ARGS__)
#define __c11_atomic_compare_exchange_weak(...)                                                    \
	STEP_3(__c11_atomic_compare_exchange_weak, __VA_ARGS__)
#else
#define __atomic_load(...) STEP_1(__atomic_load, __VA_ARGS__)
#define __atomic_store(...) STEP_2(__atomic_store, __VA_ARGS__)
#define __atomic_exchange(...) STEP_2(__atomic_exchange, __VA_ARGS__)
#define __atomic_fetch_sub(...) STEP_2(__atomic_fetch_sub, __VA_ARGS__)
#define __atomic_fetch_and(...) STEP_2(__atomic_fetch_and, __VA_ARGS__)
#define __atomic_fetch_or(...) STEP_2(__atomic_fetch_or, __VA_ARGS__)
#define __atomic_fetch_xor(...) STEP_2(__atomic_fetch_xor, __VA_ARGS__)
#define __atomic_compare_exchange(...) STEP_3(__atomic_compare_exchange, __VA_ARGS__)
#endif

#endif
