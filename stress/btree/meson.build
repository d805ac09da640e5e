# The worked example, on a disk in memory.
btree_test_dep = declare_dependency(
  include_directories: btree_include,
  dependencies: stress_harness_dep,
  link_with: static_library('btree-testing', btree_sources, 'shape.c',
    include_directories: btree_include,
    dependencies: stress_base,
  ),
)

test('btree-cases',
  executable('btree-cases', 'cases.c',
    dependencies: [btree_test_dep, cmocka_dep],
    link_args: '-Wl,--wrap=lfb_view_begin',
  ),
  suite: 'examples',
  timeout: 180,
)

test('btree-crashes',
  executable('btree-crashes', 'crashes.c', 'damage.c', 'ledger.c', 'life.c',
    dependencies: btree_test_dep,
  ),
  suite: 'examples',
  timeout: stress_timeout,
)
