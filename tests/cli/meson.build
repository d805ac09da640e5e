# lfb-bench as its users call it.
bats = find_program('bats', required: tests, disabler: true)
jq = find_program('jq', required: tests, disabler: true)

names = ['run', 'run_failures', 'settings', 'designs', 'small_benchmarks']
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
