/*
 * team.h - A team of threads, and the clock and the cores that it runs on.
 *
 * Programs start, time and count their threads through these calls alone. To run them on
 * virtual cores, link another definition of all of them ahead of the kit.
 *
 * The thread that starts a team is its leader, and is not one of its members.
 */
#ifndef KIT_TEAM_H
#define KIT_TEAM_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct team;

/*
 * Starts @size threads, named NAME-0 and so on. Each calls @run with its own element of
 * @members, which are @stride bytes apart; with a @stride of 0 they share one.
 * If not all can start, none runs, and it returns NULL with errno set.
 */
struct team *team_start(const char *name, unsigned size, void (*run)(struct team *, void *),
			void *members, size_t stride);

/* Waits until every member and the leader have called it. Orders memory, as a barrier does. */
void team_meet(struct team *team);

/* For a member: sleeps until @due_ns, or returns false once the leader is in team_join(). */
bool team_wait_until(struct team *team, uint64_t due_ns);

/* For the leader: waits until every member has returned, and frees the team. */
void team_join(struct team *team);

/* CPU time so far: of the members, and of all other threads but the leader, which asks. */
struct team_cpu {
	int64_t members_ns, others_ns;
};

struct team_cpu team_cpu(const struct team *team);

/* Any thread may call these. The clock is monotonic. */
uint64_t team_clock_ns(void);
void team_sleep(uint64_t duration_ns);
unsigned team_cores(void);

#endif
