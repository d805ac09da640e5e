# shellcheck shell=bash
# The mechanisms, and how each is taken away: `by_option`, or `by_edit` with pairs of old and new
# text. Each old text must occur exactly once in all of src/ and include/, and an edit must leave
# the pool correct. `real` and `simulated` then name the workloads, from workloads.sh, on which
# the mechanism is meant to pay or is likeliest to cost. `real_tail` is for one that is meant to
# pay in latency, which `lfb-bench compare` does not see.

# ---- Hits ----

by_edit 'Slots' \
	'lfb_bias_offer(&worker->bias, &worker->hit, worker->frames, frame);' '((void)frame, INT64_MAX);'
real 'one page' 'uniform hits' 'uniform hits, 1% writes'
simulated 'zipf hits' 'zipf hits, 5% writes' 'uniform hits, 1% writes'

by_edit 'Paying for scans before offering a bias' \
	'return paid;' 'return 0;'
real 'uniform hits, 1% writes' 'uniform hits, 10% writes'
simulated 'uniform hits, 1% writes'

by_edit 'Letting hits in slots pay for scans' \
	'hits = slot_hits - worker->hits_seen;' 'hits = 0;'
real 'uniform hits, 0.3% writes'

# The short path of a hit begins with a hint, so it goes too.
by_edit 'Hints' \
	'(uint32_t)((UINT64_C(1) << lfb_table_hint_bits(frames->count)) - 1);' '0;' \
	'if (worker->residence.evictions == evictions)' 'if ((void)evictions, false)'
real 'uniform hits' 'dependent hits'
simulated 'zipf hits'

by_edit 'No hint until the first hit' \
	'if (worker->residence.evictions == evictions)' 'if ((void)evictions, true)'
real 'uniform eviction, small pages'
simulated 'uniform eviction'

by_edit 'The inlined hit' \
	'!defined(__OPTIMIZE_SIZE__) && !defined(LFB_NO_INLINE)' '0'
real 'one page' 'uniform hits'

by_edit 'Fetching the page early' \
	"__builtin_prefetch(data); /* The caller's" "(void)data; /* The caller's"
real 'uniform hits' 'dependent hits'
simulated 'zipf hits'

by_edit 'Huge pages' \
	'madvise(memory, size, MADV_HUGEPAGE);' 'madvise(memory, size, MADV_NOHUGEPAGE);'
real 'uniform hits' 'uniform eviction'

# ---- The latch ----

by_edit 'Backing off after a lost CAS' \
	$'lost_cas(worker, frame);\n\tck_backoff_eb(&backoff);' 'lost_cas(worker, frame); (void)backoff;' \
	'LFB_TIME(&lfb_counts_of(worker->residence.counts, frame)->pin_retry_ns);' '' \
	'backoff = back_off(worker,' 'if (false) backoff = back_off(worker,'
real 'one page, 20% writes'
simulated 'zipf hits, 5% writes'

by_edit 'Asking for the header before its CAS' \
	'__asm__("prefetchw %0" : : "m"(*(const char *)frame));' ''
real 'uniform hits, 10% writes'

# No sleeper then raises OWED, so a waiting writer must keep the word from being quiet.
by_edit 'The line for a latch' \
	'wait ? SPINS : TRIES' 'wait ? SLEEPS : TRIES' \
	'STATE_CLEANUP)) == STATE_RESIDENT' 'STATE_CLEANUP | STATE_WRITER_WAITING)) == STATE_RESIDENT'
real 'one page, 20% writes, 128 threads'
real_tail 'one page, 20% writes, 128 threads'
simulated 'zipf hits, 5% writes' 'one page, only writes'

# ---- Misses ----

by_edit 'The filters of chains' \
	'.bit = lfb_link_bit(table, tag)' '.bit = 0'
real 'uniform eviction, small pages'
simulated 'uniform eviction'

by_edit 'Fetching the bucket early' \
	'__builtin_prefetch(lfb_table_bucket(&worker->residence.shared->table,' \
	'if (false) __builtin_prefetch(lfb_table_bucket(&worker->residence.shared->table,'
real 'uniform eviction, small pages'
simulated 'uniform eviction'

by_edit 'Fetching what victims will touch' \
	'prefetch_victims(worker->shared->residence, &search->popped);' '(void)prefetch_victims;'
real 'uniform eviction, small pages'
simulated 'uniform eviction'

by_edit 'Overtaking a stalled load' \
	'bool may_race = !want->flags;' 'bool may_race = false;'
real 'uniform eviction, 128 threads'
real_tail 'uniform eviction, 128 threads'
simulated 'zipf eviction'

# ---- Finding a frame ----

by_option 'Reclaimers and freelists' --no-background-threads
real 'uniform eviction' 'uniform eviction, one thread' 'half writes, slow disk'
simulated 'uniform eviction' 'uniform eviction, 20% writes' 'half writes, slow disk'

# Two cores have one partition anyway, and the simulated machine has two nodes.
by_option 'More than one partition a node' --partitions=2
simulated 'uniform eviction'

by_edit 'Popping victims in batches' \
	'lfb_frames_present(worker->frames) / callers, &search->popped);' \
	'((void)callers, 0), &search->popped);'
real 'uniform eviction, small pages'
simulated 'uniform eviction'

by_edit 'Entering and leaving probation in batches' \
	'!arrivals->more_coming || arrivals->count == LFB_MOST_LINED_UP' 'true' \
	'sweep->queued < LONG_FREELIST' 'true'
real 'uniform eviction, small pages'
simulated 'uniform eviction'

by_edit 'Resting from a busy freelist' \
	'if (unlikely(search->popped.rest))' 'if (false)'
simulated 'uniform eviction, small pool'

# The marks stay where they start.
by_edit 'Adaptive water marks' \
	'load_relaxed(&marks->floor) == ceiling || sample <' 'true || sample <'
real 'uniform eviction, one thread' 'half writes, slow disk'
simulated 'uniform eviction' 'half writes, slow disk'

by_edit 'Bearing touches in a short freelist' \
	'touched /= WAKE_OVER_TOUCHED;' '(void)0;'
real 'nearly fitting, one thread'

by_option 'The adaptive policy' --policy=clock
real 'uniform eviction' 'zipf eviction'
simulated 'uniform eviction' 'zipf eviction'

# All partitions then read the first one's copy, which is the only one written.
by_edit "Each partition's copy of the policy's time" \
	'uint32_t most_slots;' 'struct queues *first; uint32_t most_slots;' \
	'self->queues[i].hand =' 'self->queues[i].first = self->queues; self->queues[i].hand =' \
	$'ranking->partition_count;\n\n\tfor (struct queues *queues = self->queues; queues < end; queues++)\n\t\t__builtin_prefetch(&queues->now' \
	'1; for (struct queues *queues = self->queues; queues < end; queues++) __builtin_prefetch(&queues->now'
for field in now main_now target_pages scanning; do
	everywhere "load_relaxed(&queues->$field)" "load_relaxed(&queues->first->$field)"
done
simulated 'uniform eviction' 'uniform eviction, small pool'

by_option 'Rings' --ring=off
real 'a scan beside a hot set'

# ---- Writing ----

# A partition of two CPUs has none.
by_edit 'Deputies' \
	'cpus < LEAST_CPUS_FOR_DEPUTIES' 'true'
simulated 'uniform eviction, 20% writes'

by_edit 'Writers' \
	'most = min_u32(most, frame_count / FRAMES_PER_WRITER);' '(void)frame_count, most = 0;'
real 'half writes, slow disk'
simulated 'half writes, slow disk'

by_edit 'One write for neighbouring pages' \
	'!run_count || !continues(&pages[i - 1], &pages[i])' '(void)continues, true'
real 'appends, slow disk'

by_edit 'Cleaning ahead, to share a sync' \
	'add_companions(worker, batch);' '(void)add_companions;'
real 'B+tree puts, slow disk' 'B+tree puts, slow disk, no reclaimer'
