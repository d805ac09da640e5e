/* version.c - Which release this is. */
#include "lfbuf.h"

int lfb_version_number(void)
{
	return LFB_VERSION_NUMBER;
}
