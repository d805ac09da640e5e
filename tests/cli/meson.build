# lfb-bench as its users call it.
bats = find_program('bats', required: tests, disabler: true)
jq = find_program('jq', required: tests, disabler: true)

names = ['run', 'load', 'run_failures', 'settings', 'designs', 'small_benchmarks', 'compare', 'policies', 'btree']
if find_program('gnuplot', required: tests).found() and find_program('xmllint', required: tests).found()
  names += 'outputs'
endif

foreach name : names
  test(name, bats,
    args: ['--tap', files(name + '.bats')],
    env: {'LFB_BENCH': lfb_bench.full_path(), 'JQ': jq.full_path()},
    depends: lfb_bench,
    protocol: 'tap',
    suite: 'cli',
    timeout: 120,
  )
endforeach

if is_variable('sqlite_bench')
  test('sqlite_bench', bats,
    args: ['--tap', files('sqlite_bench.bats')],
    env: {'SQLITE_BENCH': sqlite_bench.full_path(), 'JQ': jq.full_path()},
    depends: sqlite_bench,
    protocol: 'tap',
    suite: 'cli',
    timeout: 120,
  )
endif

test('verdict',
  executable('test_verdict', 'test_verdict.c', verdict_sources,
    include_directories: bench_include,
    dependencies: [kit_dep, report_deps, dependency('cmocka', required: tests, disabler: true)],
  ),
  suite: 'cli',
  timeout: 120,
)
