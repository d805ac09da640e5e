/* orderings.c - `stress-weak --survey SITES` says whether an excuse is still needed. */
#include "weak/orderings.h"

#include "weak/sites.h"

const char covered_sites[] = "src/access/hit.c, src/access/pin.[ch], src/access/view.c, "
			     "src/frame/[!d]*, src/sys/event.h";

const struct excuse excuses[] = {
	{ "pin_hinted load state, join load state, pin_if_unchanged load state",
	  "a pin checks again after its CAS" },
	{ "unchanged load version", "the check that counts comes after a pin's CAS" },
	{ "view_through_table load state", "its pin and the version have shown it every change" },
	{ "lfb_view_valid load version", "no access follows it" },
	{ "lfb_frame_has load *, lfb_frame_tag load *",
	  "a CAS, a fence or a seq_cst load comes before the tag is relied on" },
	{ "take_exclusive cas state 2, lfb_frame_cancel cas state", "it only raises a flag" },
	{ "lfb_latch_wake load state, lfb_frame_wake * state",
	  "the event orders the handshake too, so only both together fail" },
	{ "lfb_frame_wait_unless load unless", "reading the event has ordered it" },
	{ "lfb_pin_wanted store yielding_on", "only loads from real files yield" },
	{ 0 },
};

const struct weakening further_weakenings[] = {
	/* A sleeper must not read the count that its own announcement will have raised. */
	{ "lfb_event_read load *, lfb_latch_wake load *", ACQUIRE, "read-write", "deadlock" },
	{ "lfb_event_read load *, lfb_frame_wake * state", ACQUIRE, "view", "deadlock" },
	{ "lfb_event_signal add *, lfb_frame_wait_unless cas *", RELEASE, "read-write",
	  "deadlock" },
	/* A loader and a truncation each write, and then look for the other. */
	{ "lfb_event_read load *", TOTAL, "truncate-load", "" },
	{ "lfb_event_signal add *", TOTAL, "truncate-load", "" },
	{ 0 },
};
