/* descriptor.c - Opening files while the standard descriptors are plugged. */
#include "sys/descriptor.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

unsigned lfb_plug_standard(void)
{
	unsigned plugs = 0;
	int plug;

	while ((plug = open("/", O_PATH | O_CLOEXEC)) >= 0 && plug <= STDERR_FILENO)
		plugs |= 1U << plug;
	if (plug >= 0)
		close(plug);
	return plugs;
}

void lfb_unplug_standard(unsigned plugs)
{
	/* The host may have put a file of its own there since, with dup2(). */
	for (int plug = 0; plug <= STDERR_FILENO; plug++)
		if ((plugs >> plug & 1) && (fcntl(plug, F_GETFL) & O_PATH))
			close(plug);
}

int lfb_open_file(const char *path, int flags, mode_t mode)
{
	unsigned plugs = lfb_plug_standard();
	int opened = (int)TEMP_FAILURE_RETRY(open(path, flags | O_CLOEXEC, mode)), moved = opened;

	/* Another thread has just closed one. */
	if (opened >= 0 && opened <= STDERR_FILENO)
		moved = fcntl(opened, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
	int result = moved < 0 ? -errno : moved;

	if (moved != opened)
		close(opened);
	lfb_unplug_standard(plugs);
	return result;
}
