/* call.h - The calls that can be timed. */
#ifndef BENCH_CALLS_CALL_H
#define BENCH_CALLS_CALL_H

#include "calls/subject.h"

/* Between them, the three steps leave the subject fit for any other call. */
struct call {
	const char *name;
	void (*timed)(struct subject *subject);
	void (*before)(struct subject *subject);
	void (*after)(struct subject *subject);
	bool repeatable; /* timed() may run many times between before() and after(). */
	bool ends_pool;	 /* The pool's counters go with it. */
};

extern const struct call calls[];

/* For arg_choice(). */
const char *call_name(size_t index);

#endif
