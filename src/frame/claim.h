/* claim.h - The I/O claim on a page that must be written, however hot it is. */
#ifndef LFB_FRAME_CLAIM_H
#define LFB_FRAME_CLAIM_H

#include "frame/frame.h"

/*
 * Returns true if the caller now holds WRITING on a resident, dirty page with @tag. Otherwise it
 * holds nothing: another has the claim, or the page is clean, fenced or gone.
 *
 * The page may be latched exclusively, even if it was not a moment ago. That writer is the last,
 * and the caller must wait for it. lfb_frame_end_io() ends the claim.
 *
 * Wait-free: no pin or latch can make it fail or retry.
 */
bool lfb_frame_claim_for_checkpoint(struct lfb_frame *frame, struct lfb_tag tag);

#endif
