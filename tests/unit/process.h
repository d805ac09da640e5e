/*
 * process.h - What the test's own process uses, and children for risky tests.
 */
#ifndef UNIT_PROCESS_H
#define UNIT_PROCESS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#if defined(__SANITIZE_ADDRESS__) || defined(__SANITIZE_THREAD__)
#define SANITIZED true
#elif defined(__has_feature)
#define SANITIZED (__has_feature(address_sanitizer) || __has_feature(thread_sanitizer))
#else
#define SANITIZED false
#endif

/*
 * Runs @body in a child process, for what cannot be undone, and returns its wait
 * status. The start of its standard error goes to @errors, if that is given.
 */
int run_in_child(void (*body)(void), char *errors, size_t size);

/* Runs @body in a child, which must succeed. The test is skipped if the child asks. */
void assert_in_child(void (*body)(void));
void skip_in_child_unless(bool possible);

/* As a container does, for this thread and those it starts. False if there is no seccomp. */
bool forbid_system_call(unsigned number, unsigned error);

/* A number from /proc/self/status, such as "Threads". */
uint64_t process_status(const char *field);

unsigned open_descriptors(void);

/* Private memory in use. Skips the test under a sanitizer, whose own would drown it. */
uint64_t resident_bytes(void);

#endif
