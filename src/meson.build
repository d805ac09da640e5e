# From the bottom layer up. scripts/check-layers has the order, and holds them to it.
lfbuf_layers = {
  'sys': files('sys/descriptor.c', 'sys/index.c'),
  'frame': files(
    'frame/bias.c', 'frame/contention.c', 'frame/dirty.c', 'frame/frame.c', 'frame/latch.c',
    'frame/turns.c', 'frame/wait.c',
  ),
  'table': files('table/table.c'),
  'policy': files(
    'policy/adaptive.c', 'policy/adaptive/extras.c', 'policy/adaptive/history.c',
    'policy/adaptive/main_clock.c', 'policy/adaptive/probation.c', 'policy/adaptive/shadow.c',
    'policy/adaptive/shadow_hand.c', 'policy/adaptive/credit.c',
    'policy/clock.c', 'policy/fifo.c', 'policy/lru.c', 'policy/lru2.c', 'policy/policy.c',
  ),
  'freelist': files('freelist/marks.c', 'freelist/queue.c'),
  'record': files('record/recorder.c', 'record/rows.c'),
  'storage': files(
    'storage/companion.c', 'storage/file_lock.c', 'storage/overlay.c', 'storage/posix.c',
    'storage/readers.c', 'storage/shared_file.c', 'storage/watch.c',
  ),
  'spare': files(
    'spare/format.c', 'spare/mended.c', 'spare/repair.c', 'spare/spare.c', 'spare/stored.c',
    'spare/survey.c',
  ),
  'residence': files(
    'residence/empties.c', 'residence/partition.c', 'residence/residence.c', 'residence/roster.c',
    'residence/side.c',
  ),
  'file': files(
    'file/error.c', 'file/pulse.c', 'file/registry.c', 'file/reservation.c', 'file/sets.c',
    'file/spare_file.c', 'file/sync.c', 'file/syncer.c', 'file/trail.c',
  ),
  'io': files(
    'io/double_write.c', 'io/gather.c', 'io/io.c', 'io/log.c', 'io/pending.c', 'io/request.c',
    'io/staging.c', 'io/writeback.c',
  ),
  'reclaim': files(
    'reclaim/allocate.c', 'reclaim/background.c', 'reclaim/balance.c', 'reclaim/clean_ahead.c',
    'reclaim/deputies.c', 'reclaim/partitioned.c', 'reclaim/reclaim.c', 'reclaim/reclaimer.c',
    'reclaim/refill.c', 'reclaim/ring.c', 'reclaim/strays.c', 'reclaim/sweep.c',
    'reclaim/writers.c',
  ),
  'worker': files('worker/detach.c', 'worker/page.c', 'worker/slips.c', 'worker/worker.c'),
  'access': files(
    'access/async.c', 'access/async/crew.c', 'access/async/errand.c', 'access/async/express.c',
    'access/hit.c', 'access/load.c', 'access/pin.c', 'access/prefetch.c', 'access/relatch.c',
    'access/stream.c', 'access/view.c',
  ),
  'maintenance': files(
    'maintenance/checkpoint.c', 'maintenance/fence.c', 'maintenance/length.c',
    'maintenance/lifecycle.c', 'maintenance/pace.c', 'maintenance/page_list.c',
    'maintenance/room.c',
  ),
  'resize': files(
    'resize/census.c', 'resize/frame_list.c', 'resize/keep.c', 'resize/move.c', 'resize/resize.c',
    'resize/shrink.c',
  ),
  'pool': files(
    'pool/inspect.c', 'pool/options.c', 'pool/policy_options.c', 'pool/pool.c', 'pool/stats.c',
    'pool/trace.c', 'pool/version.c', 'pool/workers.c',
  ),
}
lfbuf_portable_sources = []
foreach layer, sources : lfbuf_layers
  lfbuf_portable_sources += sources
endforeach
# These ask the kernel for memory, threads and rings, so the simulator has its own.
lfbuf_system_sources = files('sys/memory.c', 'sys/thread.c', 'sys/topology.c')
lfbuf_sources = lfbuf_portable_sources + lfbuf_system_sources + files('io/own_ring.c', 'io/uring.c')

# Shared, because liburcu is LGPL. jemalloc is bound weakly: see sys/memory.c.
lfbuf_needs = [dependency('threads')]
foreach name : ['ck', 'liburcu-bp', 'liburing']
  lfbuf_needs += dependency(name, static: false)
endforeach

public_include = include_directories('../include')
private_include = include_directories('.')

# Packing a handle's fields into vectors only lengthens a hit.
lfbuf_args = cc.get_supported_arguments('-fno-tree-slp-vectorize')
# Without this, gcc inlines no function that another file also calls.
lfbuf_args += cc.get_supported_arguments('-fno-semantic-interposition')
# For liburcu's list macros.
lfbuf_args += cc.get_supported_arguments('-Wno-gnu-statement-expression')
if host_machine.cpu_family() == 'x86_64'
  # Without this a prefetch for writing is a plain one. CPUs that lack it ignore it.
  lfbuf_args += '-mprfchw'
endif
if get_option('b_sanitize') == 'thread' and cc.get_id() == 'gcc'
  # gcc warns that ThreadSanitizer ignores fences. Ours order only views, which it does not watch.
  lfbuf_args += '-Wno-tsan'
endif

probe_args = ['-DLFB_PROBES'] + cc.get_supported_arguments('-Wno-gnu-zero-variadic-macro-arguments')

lfbuf_lib = static_library('lfbuf', lfbuf_sources,
  c_args: lfbuf_args + (get_option('probes') ? probe_args : []),
  include_directories: public_include,
  dependencies: lfbuf_needs,
  pic: true,
  install: true,
)
install_headers(
  '../include/lfbuf.h', '../include/lfbuf.hpp', '../include/lfbuf_inline.h',
  '../include/lfbuf_policy.h', '../include/lfbuf_policy_inline.h',
)
import('pkgconfig').generate(lfbuf_lib, description: 'A lock-free buffer manager')

lfbuf_links = []
foreach need : lfbuf_needs
  lfbuf_links += need.partial_dependency(link_args: true, links: true)
endforeach
lfbuf_dep = declare_dependency(
  link_with: lfbuf_lib,
  include_directories: public_include,
  dependencies: lfbuf_links,
)
meson.override_dependency('lfbuf', lfbuf_dep)

# For the project's own programs, which reach the seams and always have the probes.
lfbuf_probed_lib = static_library('lfbuf-probed', lfbuf_sources,
  c_args: lfbuf_args + (cc.has_header('sys/sdt.h') ? probe_args : []),
  include_directories: public_include,
  dependencies: lfbuf_needs,
  build_by_default: false,
)
lfbuf_internal_dep = declare_dependency(
  link_with: lfbuf_probed_lib,
  compile_args: lfbuf_args,
  include_directories: [public_include, private_include],
  dependencies: lfbuf_needs,
)

# The same sources with assertions and pause points.
lfbuf_testing_args = lfbuf_args + [
  '-DLFB_TESTING', '-UNDEBUG', '-DLFB_NO_INLINE', '-DLFB_PAUSE_HEADER="../src/sys/pause.h"',
]
lfbuf_pause_source = files('sys/pause.c')
lfbuf_testing_lib = static_library('lfbuf-testing', lfbuf_sources, lfbuf_pause_source,
  c_args: lfbuf_testing_args,
  include_directories: public_include,
  dependencies: lfbuf_needs,
  build_by_default: false,
)
lfbuf_testing_dep = declare_dependency(
  link_with: lfbuf_testing_lib,
  compile_args: lfbuf_testing_args,
  include_directories: [public_include, private_include],
  dependencies: lfbuf_needs,
)
