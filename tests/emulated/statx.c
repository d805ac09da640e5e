/*
 * statx.c - Preloaded under qemu-user, so that the tests of direct I/O can run there.
 *
 * qemu 7.2 passes on the kernel's STATX_DIOALIGN flag but not the alignments, and an
 * alignment of 0 means "no direct I/O". This answers as a kernel before 6.1 would.
 */
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

/* NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name): glibc's are reserved. */
int statx(int folder, const char *path, int flags, unsigned mask, struct statx *out)
{
	if (syscall(SYS_statx, folder, path, flags, mask, out))
		return -1;
#ifdef STATX_DIOALIGN
	if (out->stx_dio_offset_align == 0)
		out->stx_mask &= ~STATX_DIOALIGN;
#endif
	return 0;
}
