/*
 * steps.h - The things that an actor does.
 *
 * A step aborts on any result that the pool's contract does not allow. It returns
 * false if it was fairly refused, and holds nothing afterwards.
 */
#ifndef STRESS_WORKLOAD_STEPS_H
#define STRESS_WORKLOAD_STEPS_H

#include "workload/actor.h"

typedef bool step_function(struct actor *actor, struct spot spot);

/* page_steps.c */
step_function step_read, step_try_read, step_ring_read, step_relatch, step_view, step_pin_view;
step_function step_update, step_try_update, step_ring_write, step_overwrite, step_update_two;
step_function step_upgrade, step_clean_up, step_update_view;

/* async_steps.c */
step_function step_async_read, step_async_update, step_async_abandon;
/* relay_steps.c */
step_function step_relay_read, step_relay_update;

/* file_steps.c */
step_function step_scan, step_prefetch, step_extend, step_truncate, step_discard, step_visit;
step_function step_pass_through;

/* pool_steps.c */
step_function step_checkpoint, step_inspect, step_renew_worker;

/* size_steps.c */
step_function step_resize;

/* ---- What they are made of: checked.c ---- */

/* True for 0, false for @excused, which may be 0 too. Aborts on any other result. */
bool succeeded(const struct actor *actor, int result, int excused);
/* Likewise for a pin, which may also miss a page that comes and goes, or find no frame. */
bool got_page(const struct actor *actor, struct spot spot, int result, int excused);

bool checked_pin(struct actor *actor, struct spot spot, lfb_latch latch, unsigned flags,
		 lfb_page *page);
/* Needs a latch. Checks the page, and that it holds still. */
void checked_read(const struct actor *actor, struct spot spot, const lfb_page *page);
/* Needs the exclusive latch. Gives the page its next version, by way of a torn one. */
void checked_write(struct actor *actor, struct spot spot, lfb_page *page);
/* Returns whether the view is still valid, having checked it if so. */
bool checked_view(const struct actor *actor, struct spot spot, const lfb_view *view);

#endif
