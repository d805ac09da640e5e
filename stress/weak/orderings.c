/* orderings.c - `stress-weak --survey SITES` says whether an excuse is still needed. */
#include "weak/orderings.h"

#include "weak/sites.h"

const char covered_sites[] = "include/lfbuf*, src/access/hit.c, src/access/pin.[ch], "
			     "lfb_count_slot_pin *, src/access/view.c, "
			     "src/frame/[!d]*, src/sys/event.h";

const struct excuse excuses[] = {
	{ "lfb_private_inline_pin load state, lfb_private_hit_in_word load state, "
	  "pin_and_rank load state, join load state, "
	  "pin_if_unchanged load state, lfb_pin_in_slot load state",
	  "a pin checks again once it is held" },
	{ "unchanged load version", "the check that counts comes after a pin's CAS" },
	{ "view_by_pinning load state", "its pin and the version have shown it every change" },
	{ "lfb_private_inline_valid load version", "no access follows it" },
	{ "lfb_private_has load *, lfb_frame_has load *, lfb_frame_tag load *",
	  "a CAS, a fence or a seq_cst load comes before the tag is relied on" },
	{ "take cas state 2, lfb_frame_cancel cas state", "it only raises a flag" },
	{ "lfb_frame_wait_unless load unless", "reading the event has ordered it" },
	{ "lfb_frames_next load end, lfb_partition_run load run", "only a resize writes them" },
	{ "lfb_pin_wanted store yielding_on", "only loads from real files yield" },
	{ "lfb_latch_acquire and state", "only an overflow gets here" },
	{ "scan load version", "reading the word has shown it the last change" },
	{ "lfb_frame_end_io subtract state", "a write-back's own fence (S4) comes just before it" },
	{ "lfb_frame_claim_for_checkpoint load state",
	  "its caller's wait for the writer acquires too" },
	{ "lfb_count_slot_pin add state", "the slot's release publishes it" },
	{ "grant cas state 2", "it continues the opening CAS's release sequence" },
	{ "lfb_bias_wait or state", "the sleep's limit covers a missed wake-up" },
	{ "lfb_bias_drain subtract *, lfb_private_inline_pin "
	  "load version, lfb_pin_in_slot load version",
	  "C11 needs it, against a reordering that the model cannot show" },
	{ 0 },
};

const struct weakening further_weakenings[] = {
	/* A sleeper must not read the count that its own announcement will have raised. */
	{ "lfb_event_read load *", ACQUIRE, "read-write", "deadlock" },
	{ "lfb_event_read load *", ACQUIRE, "view", "deadlock" },
	{ "lfb_event_signal add *, lfb_frame_wait_unless cas *", RELEASE, "read-write",
	  "deadlock" },
	/* B2: a slot pin and a scanner each write, and then look for the other. */
	{ "lfb_private_fill_slot cas *", TOTAL, NULL, "" },
	{ "lfb_private_take_slot load state", TOTAL, NULL, "" },
	{ "close_bias cas *", TOTAL, NULL, "" },
	{ "scan load slots", TOTAL, NULL, "" },
	/* B3: so do an opener and a scanner. */
	{ "grant cas *", TOTAL, "rebias", "" },
	{ "grant load *", TOTAL, "rebias", "" },
	{ "lfb_bias_drain add *", TOTAL, "rebias", "" },
	{ "close_bias load *", TOTAL, "rebias", "" },
	/* So do one that joins a line and one that leaves it. */
	{ "lfb_turn_wait add *", TOTAL, NULL, "deadlock" },
	{ "lfb_turn_wait load *", TOTAL, NULL, "deadlock" },
	{ "lfb_turn_pass add *", TOTAL, NULL, "deadlock" },
	{ "lfb_turn_pass load *", TOTAL, NULL, "deadlock" },
	/* So do a loader and a truncation. */
	{ "lfb_event_read load *", TOTAL, "truncate-load", "" },
	{ "lfb_event_signal add *", TOTAL, "truncate-load", "" },
	{ 0 },
};
