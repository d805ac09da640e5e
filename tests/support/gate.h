/*
 * gate.h - Stops one thread until another lets it go.
 *
 * A wait that lasts PATIENCE_S seconds is a hang, and aborts the run.
 */
#ifndef SUPPORT_GATE_H
#define SUPPORT_GATE_H

#include <semaphore.h>
#include <stdbool.h>

#define PATIENCE_S 60

struct gate {
	sem_t arrived, opened;
};

/* A gate can be used again and again, and needs no cleanup. */
void gate_init(struct gate *gate);

/* Announces the calling thread, and waits for gate_open(). */
void gate_stop(struct gate *gate);

/* Waits until a thread has reached gate_stop(). */
void gate_await(struct gate *gate);

/* Lets one thread through. */
void gate_open(struct gate *gate);

/* Yields until @condition, for a state that no event announces. */
#define AWAIT(condition)                                                                           \
	for (long await_since = 0; !(condition);)                                                  \
	await_more(&await_since, __FILE__, __LINE__, #condition)

void await_more(long *since, const char *file, int line, const char *condition);

/* Whether a thread of this process is blocked in the kernel. */
bool thread_is_asleep(int thread_id);

#endif
