# shellcheck shell=bash
# The bugs that `run` plants: what each is, the program that must catch it, the complaint that it
# must make (an extended regular expression), and pairs of old and new text. Each old text must
# occur exactly once in all of src/ and include/, so a bug follows its code from file to file.
# `also` aims the bug before it at a second program.

# ---- Pins and views ----

bug 'a hit does not check the tag again after its CAS' full-wrap \
	'under a latch: torn, or another page' \
	'(!LFB_LIKELY(lfb_private_has(frame, file_id, page_no))) { /* F3 */' '(false) {'

bug 'a slow pin does not check the tag again' full-wrap \
	'under a latch: torn, or another page' \
	'(!lfb_frame_has(frame, want->tag)) { /* F3 */' '(false) {'

bug 'a view skips the tag check' interleave \
	'torn, or another page' \
	'!state_readable(state) || !lfb_frame_has(frame, (struct lfb_tag){ file->id, page_no })' \
	'!state_readable(state)'

bug 'a view of a hot page skips the tag check' interleave \
	'torn, or another page' \
	$'VIEW_WANTED) &&\n\t\t    lfb_private_has(frame, file_id, page_no)' 'VIEW_WANTED)'

bug 'a view is validated by its version alone' interleave \
	'a view of a page that has changed is still valid' \
	'(lfb_private_upper_state(frame) & LFB_PRIVATE_READABLE_WATCHED)' 'LFB_PRIVATE_READABLE_WANTED'

bug 'a writer does not raise the version' interleave \
	'in a view that became a pin: version' \
	'lfb_frame_bump_version(frame);' ''

bug 'an eviction does not raise the version' interleave \
	'in a valid copy: torn, or another page' \
	'lfb_frame_bump_version(&self->frames.headers[frame_no]);' ''
also virtual 'torn, or another page|is still valid'

bug 'an eviction claims its frame without a CAS' interleave \
	'^deadlock|has the side data of another' \
	'!cas(&frame->state, &seen, state_claimed(seen))' \
	'atomic_store(&frame->state, state_claimed(seen)), false'

# ---- Side data and detached pins ----

bug 'side data: it outlives its page' mixed \
	'side data of another' \
	'memset(lfb_side_data(side, frame_no), 0, side->stride);' '(void)frame_no;'

bug 'side data: a drop does not wait for an evictor' interleave \
	'side data was not handed back' \
	'store_release(&entry->last_victim, frame_no);' '(void)entry, (void)frame_no;'

bug 'a detached pin stays in its slot' mixed \
	'lfb_worker_pins' \
	$'write a slot. */\n\t\tlfb_count_slot_pin(worker, page, latch);' \
	$'write a slot. */\n\t\tworker->hit.pins[latch]++;'

# ---- Pins in slots ----

bug 'a slot pin does not look at the word again' interleave \
	'a reader and a writer hold one page' \
	'LFB_PRIVATE_ADMITS_SLOTS(frame->state, __ATOMIC_SEQ_CST)' 'true'

bug 'a slot pin does not check the version' full-wrap \
	'under a latch: torn, or another page' \
	'LFB_PRIVATE_IS(frame->version, version, __ATOMIC_RELAXED)' 'true'

bug 'a bias is granted during a scan' interleave \
	'a reader and a writer hold one page' \
	'scanned = atomic_load(scanners_of(frames, frame));' 'scanned = false;'

bug 'a drain scans without closing the bias' interleave \
	'a reader and a writer hold one page' \
	'uint64_t state = close_bias(frame);' 'uint64_t state = atomic_load(&frame->state);' \
	'if ((state & STATE_BIAS) == BIAS_DRAINING) {' 'if (state & BIAS_DRAINING) {' \
	'unpinned && (state & STATE_BIAS) == BIAS_DRAINING' 'unpinned && (state & BIAS_DRAINING)'

bug 'an evictor ignores the bias' interleave \
	'under a latch: |version_of.* is false' \
	'unlikely(seen & STATE_BIAS) &&' 'false &&' \
	'seen &= ~STATE_BIAS;' ''

bug 'a fence ignores the bias' interleave \
	'a pinned page was discarded' \
	'!state_pins(state) && (state & STATE_BIAS) &&' 'false &&' \
	'if (state_pins(state) || (state & STATE_BIAS))' 'if (state_pins(state))'

bug 'clearing a slot wakes no one' interleave \
	'^deadlock' \
	$'lfb_frame_wake_and_tidy(frame);\n\treturn 0;' '(void)frame; return 0;'

bug 'a relatch clears its slot before it is counted' interleave \
	'before an upgrade: |under a latch: ' \
	'atomic_fetch_add(&frame->state, lfb_latch_hold(latch));' '' \
	'lfb_give_page(worker, frame, page->data,' \
	'atomic_fetch_add(&frame->state, lfb_latch_hold(latch)); lfb_give_page(worker, frame, page->data,'

# ---- Latches and sleep ----

bug 'a turn is not passed on' interleave \
	'^deadlock' \
	'lfb_turn_pass(frames, frame);' ''

bug 'a turn is passed without ringing its bell' interleave \
	'^deadlock' \
	'atomic_load(&turns->lines[frame_no].drawn) != next' 'false'

bug 'a cleanup latch does not wait for bare pins' interleave \
	'cleanups. == before is false' \
	'.watched = STATE_PINS | STATE_WRITING' '.watched = STATE_BARS_EXCLUSIVE' \
	'.wanted = STATE_PIN,' ''

bug 'a waker leaves the futex word as it was' interleave \
	'^deadlock' \
	'lfb_event_signal(&frame->wakeups,' 'lfb_futex_wake(&frame->wakeups,'
also virtual '^hang'

bug 'the last sharer does not wake an upgrader' interleave \
	'^deadlock' \
	'STATE_UPGRADING ? 1 : 0' '0'

bug 'a loader wakes no one' interleave \
	'^deadlock' \
	$'lfb_frame_wake(frame, state);\n\tif (self->ranking.policy->admitted)' '; if (self->ranking.policy->admitted)' \
	'bits | (state & STATE_SLEEPERS)' 'bits'

bug 'an overtaken load is used all the same' interleave \
	'^deadlock' \
	'return state_phase(state) == PHASE_LOADING;' 'return true;'

bug 'a load is kept without a CAS' interleave \
	'^deadlock' \
	'!cas(&frame->state, &state, state & ~STATE_YIELDING)' \
	'(atomic_store(&frame->state, state & ~STATE_YIELDING), false)'

# ---- The page table ----

bug 'no one helps a frozen evictor' freeze \
	'^not lock-free' \
	'struct walk {' 'static _Thread_local uint32_t own = LFB_NO_FRAME; struct walk {' \
	'if (leaving) {' 'if (state_phase(frame->state) == PHASE_CLAIMED && walk->found != own)
		return false;
	if (leaving) {' \
	'walk_chain(table, counts, lfb_frame_tag(&table->headers[frame_no]));' \
	'walk_chain(table, counts, lfb_frame_tag(&table->headers[own = frame_no])); own = LFB_NO_FRAME;'

bug 'links have no counter' interleave \
	'Assertion .*next & LINK_MARK' \
	'#define LINK_CHANGE (UINT64_C(1) << 32)' '#define LINK_CHANGE 0'

bug 'a frame is unlinked without being marked' interleave \
	'is missing from the table' \
	'!cas(&frame->next, &next, marked(next))' 'false'

bug 'a walk does not check its link again' interleave \
	'Assertion .*next & LINK_MARK' \
	'atomic_load(from) != link' 'false'

bug 'two loaders of one page both win' interleave \
	'the table has more entries than the pool has pages' \
	'if (walk.found != LFB_NO_FRAME)' 'if (false)'
also virtual ': version [0-9]+, not|is still valid|the same page|more entries|LINK_MARK'

bug "an insertion drops the rest of the chain's filter" interleave \
	'under a latch: version' \
	'lfb_link_filter(table, walk.head) | walk.bit' 'walk.bit'

# ---- Freelists ----

bug 'a pop moves the head without a CAS' interleave \
	'empty frames|times_popped' \
	'cas(&queue->head, &head, head + found)' '(queue->head = head + found, true)'

bug 'queue positions cannot wrap' interleave \
	'room == .* is false' \
	'(int64_t)(a - b) > 0' 'a > b'

bug 'a call to the writers leaves their futex word as it was' interleave \
	'writers sleep through a backlog' \
	'lfb_event_signal(&writers->calls, load' 'lfb_futex_wake(&writers->calls, load'

# ---- Write-back and checkpoints ----

bug 'the dirty bit is cleared after the I/O claim ends' interleave \
	'a checkpoint left out version' \
	'lfb_frame_end_io(frame, page->error ? 0 : STATE_DIRTY);' \
	'lfb_frame_end_io(frame, 0); LFB_PAUSE(WRITE_RETURNED); frame->state &= ~STATE_DIRTY;'

bug 'a page looks clean before its file looks unsynced' interleave \
	'the recovery LSN is .* yet a crash would lose' \
	'lfb_sync_note_change(page->inode, load_relaxed(&frame->first_lsn));' \
	'uint64_t lsn = frame->first_lsn; lfb_dirty_forget(worker->shared->dirty, page->frame_no);' \
	$'\t\tlfb_dirty_forget(worker->shared->dirty, page->frame_no);' 'lfb_sync_note_change(page->inode, lsn);'

bug 'a page is written ahead of its log' interleave \
	'is written, but the log ends at' \
	'lfb_log_flush_for(worker, batch);' ''

bug 'a checkpoint writes a page that is being changed' interleave \
	'about to be written: version' \
	'wait_for_writer(self, frame);' ''

bug 'pruning the dirty set hides a newly dirty page' interleave \
	'is hidden by the dirty set|a checkpoint left out version' \
	'if (!group_is_clean(set, group))' 'if (false)'

bug 'the recovery LSN forgets a sync under way' interleave \
	'the recovery LSN is .* yet a crash would lose' \
	'atomic_store(&inode->syncing_lsn, lsn);' ';'

bug 'a written file is left out of the set that the recovery LSN reads' interleave \
	'the recovery LSN is .* yet a crash would lose' \
	'lfb_set_join(inode, FILES_WITH_LSN);' ';'

# ---- Fences and streams ----

bug 'a loader ignores the fence of a truncation' interleave \
	'promised_pages. is false|page_no < lfb_file_pages' \
	'!lfb_fence_in_the_way(inode, want->tag.page_no) &&' ''

bug 'a fence does not check the tag again after its CAS' full-wrap \
	'under a latch: version' \
	$'if (lfb_frame_has(frame, tag)) /* F3 */\n\t\t\t\tbreak;' 'if (true) break;'

bug 'a cancelled read-ahead is published' interleave \
	'hold the same page' \
	'if (state_phase(state) == PHASE_CANCELLED)' 'if (false)'

bug "an errand's end rings no bell" interleave \
	'^livelock' \
	$'errand, result);\n\tlfb_bell_ring(crew->errands->bell);' 'errand, result);'

# ---- Under load, faults and crashes ----

bug "the log is flushed only as far as a batch's first page" mixed \
	'is written, but the log ends at' \
	'lsn > newest_lsn && !lfb_trouble' '!newest && !lfb_trouble' \
	'if (!lfb_log_covers(io, lsn_of(io, page)))' 'if (false)'

bug 'a failed sync is swallowed' faults \
	'lfb_recovery_lsn.* == 0 is false' \
	'error = sync_locked(' 'error = 0 * sync_locked('

bug 'a page whose write failed looks clean' faults \
	'page_version.* == file->latest' \
	'if (page->error && !page->untried) {' 'if ((((struct lfb_write *)page)->error = 0)) {'

bug 'a checkpoint skips the last page on its list' crash-kill \
	'[1-9][0-9]* sectors lost' \
	'i < self->list.count' 'i + 1 < self->list.count'

bug 'a file is never synced' crash-recovery \
	'called durable is not on the disk' \
	'if (!options->skip_sync) {' 'if (false) {'

bug "a failed sync leaves the kernel's cache alone" crash-cache \
	'bytes that the disk has lost' \
	'lfb_watch_drop_cache(&inode->watch, false);' ''

bug 'a read that outlasts a failed sync is used' crash-cache \
	'after a failed sync, .* not -EIO' \
	'unlikely(lfb_inode_loss(request->inode))' 'false'

bug 'a file counts as synced when it is opened' crash-cache \
	'write was never synced' \
	$'lfb_sync_note_change(inode, 0);\n\tatomic_store(&inode->changes_at_open' \
	'atomic_store(&inode->changes_at_open'

# ---- The double write ----

bug 'a page goes home before its copy is synced' crash-torn \
	'pages are still torn' \
	'return sync_since(spare, failed_syncs);' 'return 0;'

bug 'a copy retires while its page is on its way home' crash-torn \
	'pages are still torn' \
	'finished == sequence_offset(head) ?' 'finished + 1 ?'

bug 'a repair takes the oldest copy' crash-recovery \
	'cannot repair a torn page|not on the disk|lost a change' \
	'return copy->sequence >= reading->floor;' 'return true;' \
	'label->sequence >= reading->floor &&' '' \
	'(a->sequence < b->sequence) - (a->sequence > b->sequence)' \
	'(a->sequence > b->sequence) - (a->sequence < b->sequence)'

bug 'a repair is not synced before the spare is emptied' crash-torn \
	'pages are still torn' \
	'on_disk && repair.kind == SPARE_SOUND ?' 'false ?'
