lfbuf_sources = files(
  'access/hit.c',
  'access/load.c',
  'access/pin.c',
  'access/prefetch.c',
  'access/relatch.c',
  'access/slips.c',
  'access/stream.c',
  'access/view.c',
  'file/checkpoint.c',
  'file/length.c',
  'file/lifecycle.c',
  'file/page_list.c',
  'file/range.c',
  'file/registry.c',
  'file/sync.c',
  'frame/dirty.c',
  'frame/frame.c',
  'frame/latch.c',
  'frame/wait.c',
  'io/queue.c',
  'io/request.c',
  'io/uring.c',
  'io/staging.c',
  'io/writeback.c',
  'pool/error.c',
  'pool/inspect.c',
  'pool/options.c',
  'pool/pool.c',
  'pool/roster.c',
  'pool/worker.c',
  'reclaim/allocate.c',
  'reclaim/bulk.c',
  'reclaim/empties.c',
  'reclaim/freelist.c',
  'reclaim/marks.c',
  'reclaim/partition.c',
  'reclaim/reclaimer.c',
  'reclaim/refill.c',
  'reclaim/ring.c',
  'reclaim/sweep.c',
  'reclaim/writers.c',
  'storage/file_lock.c',
  'storage/overlay.c',
  'storage/posix.c',
  'storage/shared_file.c',
  'storage/watch.c',
  'sys/descriptor.c',
  'sys/memory.c',
  'sys/rcu.c',
  'sys/thread.c',
  'sys/topology.c',
  'table/table.c',
)
subdir('policy')

# Shared, because liburcu is LGPL. jemalloc is bound weakly: see sys/memory.c.
lfbuf_needs = [dependency('threads')]
foreach name : ['ck', 'liburcu-bp', 'liburing']
  lfbuf_needs += dependency(name, static: false)
endforeach

public_include = include_directories('../include')
private_include = include_directories('.')

# Packing a handle's fields into vectors only lengthens a hit.
lfbuf_args = cc.get_supported_arguments('-fno-tree-slp-vectorize')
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
install_headers('../include/lfbuf.h', '../include/lfbuf.hpp')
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
lfbuf_testing_args = lfbuf_args + ['-DLFB_TESTING', '-UNDEBUG']
lfbuf_testing_lib = static_library('lfbuf-testing', lfbuf_sources, 'sys/pause.c',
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
