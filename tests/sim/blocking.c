/* blocking.c - Calls for sim/check-calls to judge. The simulator models only the first. */
#include <sched.h>
#include <semaphore.h>
#include <unistd.h>

void block(sem_t *semaphore);

void block(sem_t *semaphore)
{
	sched_yield();
	sem_wait(semaphore);
	pause();
}
