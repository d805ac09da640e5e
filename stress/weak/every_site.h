/*
 * every_site.h - Put in front of each checked file, to name its atomic operations.
 *
 * Each gets a record in one section, so the list has those that no scenario reaches too.
 */
#ifndef STRESS_WEAK_EVERY_SITE_H
#define STRESS_WEAK_EVERY_SITE_H

/* Nested operations shadow each other's temporaries, as in <stdatomic.h> itself. */
#pragma GCC system_header

#include <stdatomic.h>

#include "weak/sites.h"

#define AT_SITE(kind, object, order, operation)                                                    \
	__extension__({                                                                            \
		static struct site here __attribute__((section("atomic_sites"))) = {               \
			__FILE__, __func__, kind,                                                  \
			#object,  __LINE__, __builtin_constant_p(order) ? order : ORDER_VARIES     \
		};                                                                                 \
		struct site *outer __attribute__((cleanup(site_leave), unused)) =                  \
			site_enter(&here);                                                         \
		operation;                                                                         \
	})
#define FENCE_SITE(builtin, order) AT_SITE("fence", , order, builtin(order))
#define LOAD_SITE(builtin, object, order) AT_SITE("load", object, order, builtin(object, order))
#define WRITE_SITE(kind, builtin, object, value, order)                                            \
	AT_SITE(kind, object, order, builtin(object, value, order))

#define __atomic_thread_fence(...) FENCE_SITE(__atomic_thread_fence, __VA_ARGS__)
#define __atomic_load_n(...) LOAD_SITE(__atomic_load_n, __VA_ARGS__)
#define __atomic_store_n(...) WRITE_SITE("store", __atomic_store_n, __VA_ARGS__)
#define __atomic_exchange_n(...) WRITE_SITE("exchange", __atomic_exchange_n, __VA_ARGS__)
#define __atomic_fetch_add(...) WRITE_SITE("add", __atomic_fetch_add, __VA_ARGS__)
#define __atomic_add_fetch(...) WRITE_SITE("add", __atomic_add_fetch, __VA_ARGS__)
#define __atomic_fetch_sub(...) WRITE_SITE("subtract", __atomic_fetch_sub, __VA_ARGS__)
#define __atomic_sub_fetch(...) WRITE_SITE("subtract", __atomic_sub_fetch, __VA_ARGS__)
#define __atomic_fetch_and(...) WRITE_SITE("and", __atomic_fetch_and, __VA_ARGS__)
#define __atomic_fetch_or(...) WRITE_SITE("or", __atomic_fetch_or, __VA_ARGS__)
#define __atomic_fetch_xor(...) WRITE_SITE("xor", __atomic_fetch_xor, __VA_ARGS__)
#define __atomic_compare_exchange_n(object, expected, desired, weak, order, if_unequal)            \
	AT_SITE("cas", object, order,                                                              \
		__atomic_compare_exchange_n(object, expected, desired, weak, order, if_unequal))

#ifdef __clang__
#define CAS_SITE(builtin, object, expected, desired, order, if_unequal)                            \
	AT_SITE("cas", object, order, builtin(object, expected, desired, order, if_unequal))

#define __c11_atomic_thread_fence(...) FENCE_SITE(__c11_atomic_thread_fence, __VA_ARGS__)
#define __c11_atomic_load(...) LOAD_SITE(__c11_atomic_load, __VA_ARGS__)
#define __c11_atomic_store(...) WRITE_SITE("store", __c11_atomic_store, __VA_ARGS__)
#define __c11_atomic_exchange(...) WRITE_SITE("exchange", __c11_atomic_exchange, __VA_ARGS__)
#define __c11_atomic_fetch_add(...) WRITE_SITE("add", __c11_atomic_fetch_add, __VA_ARGS__)
#define __c11_atomic_fetch_sub(...) WRITE_SITE("subtract", __c11_atomic_fetch_sub, __VA_ARGS__)
#define __c11_atomic_fetch_and(...) WRITE_SITE("and", __c11_atomic_fetch_and, __VA_ARGS__)
#define __c11_atomic_fetch_or(...) WRITE_SITE("or", __c11_atomic_fetch_or, __VA_ARGS__)
#define __c11_atomic_fetch_xor(...) WRITE_SITE("xor", __c11_atomic_fetch_xor, __VA_ARGS__)
#define __c11_atomic_compare_exchange_strong(...)                                                  \
	CAS_SITE(__c11_atomic_compare_exchange_strong, __VA_ARGS__)
#define __c11_atomic_compare_exchange_weak(...)                                                    \
	CAS_SITE(__c11_atomic_compare_exchange_weak, __VA_ARGS__)
#else
/* gcc's own go through temporaries, which would hide the object's name. */
#undef atomic_load_explicit
#undef atomic_store_explicit
#undef atomic_exchange_explicit
#undef atomic_compare_exchange_strong_explicit
#undef atomic_compare_exchange_weak_explicit
#define atomic_load_explicit __atomic_load_n
#define atomic_store_explicit __atomic_store_n
#define atomic_exchange_explicit __atomic_exchange_n
#define atomic_compare_exchange_strong_explicit(object, expected, desired, order, if_unequal)      \
	__atomic_compare_exchange_n(object, expected, desired, 0, order, if_unequal)
#define atomic_compare_exchange_weak_explicit(object, expected, desired, order, if_unequal)        \
	__atomic_compare_exchange_n(object, expected, desired, 1, order, if_unequal)
#endif

#endif
