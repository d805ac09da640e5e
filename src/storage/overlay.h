/* overlay.h - Telling one file under two identities, as overlayfs makes them. */
#ifndef LFB_STORAGE_OVERLAY_H
#define LFB_STORAGE_OVERLAY_H

#include "storage/shared_file.h"

bool lfb_on_overlay(int descriptor);
/* Whether @handle's file is @other under another identity, and one of them may be written. */
bool lfb_overlay_twins(const struct lfb_handle *handle, const struct lfb_shared_file *other);

#endif
