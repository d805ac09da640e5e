/* companion.c - Names, owners and modes. */
#include "storage/companion.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "storage/status.h"
#include "sys/memory.h"

char *lfb_companion_path(const char *path, const lfb_storage_id *id, const char *suffix)
{
	struct lfb_file_status status;
	char resolved[PATH_MAX];

	if (id && lfb_status_at(AT_FDCWD, path, 0, &status) == 0 && lfb_same_id(status.id, *id) &&
	    realpath(path, resolved))
		path = resolved;
	char *joined = lfb_alloc(strlen(path) + strlen(suffix) + 1);

	if (joined)
		stpcpy(stpcpy(joined, path), suffix);
	return joined;
}

bool lfb_companion_trusted(int file, int companion)
{
	struct stat own, other;

	if (fstat(file, &own) || fstat(companion, &other))
		return false;
	return other.st_uid == own.st_uid || other.st_uid == geteuid() || other.st_uid == 0 ||
	       (own.st_mode & S_IWOTH) || ((own.st_mode & S_IWGRP) && other.st_gid == own.st_gid);
}

void lfb_companion_match(int file, int companion)
{
	struct stat own;

	if (fstat(file, &own))
		return;
	bool same_group = fchown(companion, own.st_uid, own.st_gid) == 0 ||
			  fchown(companion, (uid_t)-1, own.st_gid) == 0;
	mode_t everyone = own.st_mode >> 3 & own.st_mode & (S_IROTH | S_IWOTH);

	fchmod(companion, S_IRUSR | S_IWUSR | (same_group ? own.st_mode & 066 : everyone * 011));
}
