/* async.h - Pins that leave their miss to another thread. async/errand.h has the design. */
#ifndef LFB_ACCESS_ASYNC_H
#define LFB_ACCESS_ASYNC_H

#include "access/pin.h"

/* lfb_pin_wanted() for a want with LFB_PIN_ASYNC. */
int lfb_async_pin(lfb_worker *worker, const struct lfb_want *want, lfb_page *out);

/* Blocking. Ends the worker's errands and threads, if it has any. They use the source of victims.
 */
void lfb_async_close(lfb_worker *worker);

#endif
