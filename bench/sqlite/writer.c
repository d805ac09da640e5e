/* writer.c - A child that takes SQL as messages, and answers each with a byte. */
#include "writer.h"

#include <err.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "bench.h"

enum { CACHE_PAGES = 500, MAX_SQL = 256 };

/* Ends when the parent closes its end, as it does by dying too. */
static _Noreturn void serve(const char *path, int socket)
{
	sqlite3 *db =
		connect_to(path, &(struct engine){ "stock", .pooled = false }, CACHE_PAGES, 1);
	char sql[MAX_SQL];

	while (recv(socket, sql, sizeof(sql), 0) > 0) {
		execute(db, "%s", sql);
		send(socket, "", 1, MSG_NOSIGNAL);
	}
	_exit(sqlite3_close(db));
}

struct writer writer_start(const char *path)
{
	int ends[2];

	if (socketpair(AF_UNIX, SOCK_SEQPACKET, 0, ends) != 0)
		err(1, "cannot connect to the writer");

	pid_t pid = fork();

	if (pid < 0)
		err(1, "cannot start the writer");
	close(ends[pid == 0 ? 0 : 1]);
	if (pid == 0)
		serve(path, ends[1]);
	return (struct writer){ pid, ends[0] };
}

void writer_execute(const struct writer *writer, const char *format, ...)
{
	char sql[MAX_SQL], done;
	va_list values;

	va_start(values, format);
	vsnprintf(sql, sizeof(sql), format, values);
	va_end(values);
	if (send(writer->socket, sql, strlen(sql) + 1, MSG_NOSIGNAL) < 0 ||
	    recv(writer->socket, &done, 1, 0) != 1)
		errx(1, "the writer has stopped");
}

void writer_stop(const struct writer *writer)
{
	int status;

	close(writer->socket);
	if (waitpid(writer->pid, &status, 0) < 0 || status != 0)
		errx(1, "the writer failed");
}
