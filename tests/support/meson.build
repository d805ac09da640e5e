# What the unit tests and the stress programs share. Headers are "support/NAME.h".
# It links no library itself: stop.h needs lfbuf_testing_dep, and the rest suit any.
test_support_includes = include_directories('..')

test_support_dep = declare_dependency(
  include_directories: test_support_includes,
  dependencies: kit_dep,
  link_with: static_library('test-support',
    'disk.c', 'disk_crash.c', 'disk_stall.c', 'disk_trouble.c', 'dump.c', 'gate.c',
    'invariants.c', 'page.c', 'pagefile.c', 'require.c', 'scratch.c', 'stop.c', 'wal.c',
    include_directories: test_support_includes,
    dependencies: [kit_dep, lfbuf_testing_dep.partial_dependency(compile_args: true, includes: true)],
  ),
)
