/*
 * process.c - Reads /proc/self, and forks.
 */
#include "process.h"

#include <dirent.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include "unit.h"

#define CANNOT_RUN 77

int run_in_child(void (*body)(void), char *errors, size_t size)
{
	int capture = memfd_create("stderr", MFD_CLOEXEC), status;
	pid_t child;

	fflush(NULL);
	child = fork();
	REQUIRE(capture >= 0 && child >= 0);
	if (child == 0) {
		REQUIRE(setrlimit(RLIMIT_CORE, &(struct rlimit){ 0 }) == 0);
		if (errors)
			dup2(capture, STDERR_FILENO);
		body();
		_exit(0);
	}
	REQUIRE(waitpid(child, &status, 0) == child);
	if (errors) {
		memset(errors, 0, size);
		REQUIRE(pread(capture, errors, size - 1, 0) >= 0);
	}
	close(capture);
	return status;
}

uint64_t process_status(const char *field)
{
	FILE *status = fopen("/proc/self/status", "re");
	size_t length = strlen(field);
	char line[256];

	REQUIRE(status);
	while (fgets(line, sizeof(line), status))
		if (strncmp(line, field, length) == 0 && line[length] == ':') {
			fclose(status);
			return strtoull(line + length + 1, NULL, 10);
		}
	DIE("/proc/self/status has no %s", field);
}

unsigned open_descriptors(void)
{
	DIR *folder = opendir("/proc/self/fd");
	unsigned count = 0;

	REQUIRE(folder);
	while (readdir(folder))
		count++;
	closedir(folder);
	return count - 3; /* ".", ".." and the listing's own */
}

uint64_t resident_bytes(void)
{
	if (SANITIZED)
		skip_because("a sanitizer distorts the use of memory");
	return process_status("RssAnon") * 1024;
}

void assert_in_child(void (*body)(void))
{
	int status = run_in_child(body, NULL, 0);

	if (WIFEXITED(status) && WEXITSTATUS(status) == CANNOT_RUN)
		skip_because("the system does not allow what the test needs");
	assert_int_equal(status, 0);
}

void skip_in_child_unless(bool possible)
{
	if (!possible)
		_exit(CANNOT_RUN);
}

bool forbid_system_call(unsigned number, unsigned error)
{
	struct sock_filter rules[] = {
		BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr)),
		BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, number, 0, 1),
		BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ERRNO | error),
		BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
	};
	struct sock_fprog filter = { COUNT_OF(rules), rules };

	return prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0 &&
	       prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &filter) == 0;
}
