# Headers are "FOLDER/NAME.h".
stress_base = [lfbuf_testing_dep, test_support_dep, jemalloc_dep]
stress_includes = [include_directories('.'), design_include]

stress_designs_dep = declare_dependency(
  dependencies: cc.find_library('m'),
  link_with: static_library('designs-testing', design_sources,
    include_directories: design_include,
    implicit_include_directories: false,
    dependencies: stress_base,
  ),
)

# What every program in the suite needs: the common flags and the watchdog.
stress_harness_dep = declare_dependency(
  include_directories: stress_includes,
  dependencies: [stress_designs_dep, stress_base],
  link_with: static_library('stress-harness',
    'harness/contract.c', 'harness/flags.c', 'harness/jitter.c', 'harness/repeat.c',
    'harness/watchdog.c',
    include_directories: stress_includes,
    dependencies: stress_base,
  ),
)

stress_workload_lib = static_library('stress-workload',
  'workload/actor.c', 'workload/checked.c', 'workload/file_steps.c', 'workload/model.c',
  'workload/async_steps.c',
  'workload/page_steps.c', 'workload/pool_steps.c', 'workload/world.c',
  'workload/notes.c', 'workload/relay_steps.c',
  'workload/size_steps.c',
  include_directories: stress_includes,
  dependencies: stress_base,
)

# That, and the checked workload.
stress_dep = declare_dependency(
  dependencies: stress_harness_dep,
  sources: files('harness/sleeps.c'),
  link_args: '-Wl,--wrap=lfb_thread_sleeps',
  link_with: stress_workload_lib,
)

# These programs detect their own hangs, so the limit only has to outlast a slow machine.
stress_timeout = 900
sanitized = get_option('b_sanitize') != 'none'

mixed_anywhere = files('mixed/crowd.c', 'mixed/main.c')
mixed_sources = mixed_anywhere + files('mixed/real_cores.c')
stress_mixed = executable('stress-mixed', mixed_sources, dependencies: stress_dep)
foreach threads : ['8', '16', '32', '64', '128']
  test('mixed-' + threads, stress_mixed,
    args: ['--threads', threads], suite: 'stress', timeout: stress_timeout)
endforeach
test('mixed-hot', stress_mixed, args: '--hot', suite: 'stress', timeout: stress_timeout)

if simulating
  # Linked whole, it takes the place of the testing library.
  virtual_lib = static_library('lfbuf-virtual', lfbuf_portable_sources, lfbuf_pause_source,
    design_sources,
    c_args: simulated_args + lfbuf_testing_args,
    include_directories: [sim_includes, design_include],
    dependencies: sim_needs,
  )
  stress_virtual = executable('stress-virtual', mixed_anywhere, 'mixed/virtual_cores.c',
    c_args: '-DSIM_USUAL_MACHINE=' + sim_usual_machine,
    dependencies: [stress_harness_dep, sim_dep],
    link_args: '-Wl,--wrap=caches_access',
    link_depends: custom_target('stress-virtual-calls',
      input: virtual_lib, output: 'calls-checked', command: sim_check_calls),
    link_whole: virtual_lib,
    link_with: stress_workload_lib,
  )
  # qemu-user takes seconds to reserve each simulation's address space, so there it is only built.
  foreach threads : meson.is_cross_build() ? [] : ['8', '32', '128']
    test('virtual-' + threads, stress_virtual,
      args: ['--threads', threads], suite: 'stress', timeout: stress_timeout)
    test('virtual-hot-' + threads, stress_virtual,
      args: ['--threads', threads, '--hot'], suite: 'stress', timeout: stress_timeout)
  endforeach
endif

stress_freeze = executable('stress-freeze',
  'freeze/cast.c', 'freeze/freezer.c', 'freeze/global_lock.c', 'freeze/main.c',
  'freeze/lineage.c', 'freeze/locks.c',
  link_args: '-Wl,--wrap=lfb_thread_start,--wrap=pthread_mutex_lock,--wrap=pthread_mutex_unlock',
  dependencies: stress_dep,
)
test('freeze', stress_freeze,
  args: sanitized ? ['--signals', '100'] : [],
  suite: 'stress',
  timeout: stress_timeout,
)

# The scheduler's copy of the library. Linked whole, it takes the place of the testing one.
stepped_lib = static_library('lfbuf-stepped', lfbuf_sources, design_sources,
  c_args: ['-include', 'interleave/every_atomic.h'],
  include_directories: [stress_includes, kit_include],
  dependencies: lfbuf_testing_dep.partial_dependency(compile_args: true, includes: true),
)
diverted = []
foreach function : [
  'lfb_futex_wait', 'lfb_futex_wake', 'lfb_sleep', 'lfb_thread_start',
  'pthread_join', 'pthread_mutex_lock', 'pthread_mutex_unlock',
]
  diverted += '-Wl,--wrap=' + function
endforeach
interleave_sources = files(
  'interleave/ageing.c', 'interleave/blocking.c', 'interleave/main.c', 'interleave/queue_race.c',
  'interleave/scenario.c', 'interleave/scheduler.c', 'interleave/slot_race.c',
)
stress_interleave = executable('stress-interleave', interleave_sources,
  dependencies: stress_dep,
  link_whole: stepped_lib,
  link_args: diverted,
)
test('interleave', stress_interleave,
  # qemu-user 7.2 never frees what it keeps for a thread, and each schedule starts several.
  args: sanitized or meson.is_cross_build() ? ['--schedules', '1000'] : [],
  suite: 'stress',
  timeout: stress_timeout,
)

stress_full_wrap = executable('stress-full-wrap', 'interleave/full_wrap.c',
  dependencies: stress_dep,
)
test('full-wrap', stress_full_wrap, suite: 'stress', timeout: stress_timeout)

test('planted', files('planted/run'), suite: 'planted', timeout: 2 * stress_timeout)
# The ablations edit the source as planted bugs do, and go stale in the same way.
test('ablations', files('../papers/ablations/verify'), suite: 'planted', timeout: stress_timeout)

# That the tools above tell the truth. These scripts know only the build machine.
if not meson.is_cross_build()
  stress_bats = find_program('bats', required: tests, disabler: true)
  late_mixed = executable('late-mixed', mixed_sources, 'harness/late_bug.c',
    dependencies: stress_dep,
    link_args: '-Wl,--wrap=actor_step',
  )
  foreach name, script : {'repeat': 'harness/repeat.bats', 'judge': 'planted/judge.bats'}
    test(name, stress_bats,
      args: ['--tap', files(script)],
      env: {'LATE_MIXED': late_mixed.full_path()},
      depends: late_mixed,
      protocol: 'tap',
      suite: 'harness',
      timeout: 120,
    )
  endforeach
  if simulating
    test('schedule', stress_bats,
      args: ['--tap', files('mixed/schedule.bats')],
      env: {'STRESS_VIRTUAL': stress_virtual.full_path()},
      depends: stress_virtual,
      protocol: 'tap',
      suite: 'harness',
      timeout: 120,
    )
  endif
  test('skipped-atomics', files('interleave/skipped-atomics'),
    args: [lfbuf_sources, '--', cc.cmd_array()],
    suite: 'harness',
    timeout: 120,
  )
endif

subdir('faults')
subdir('crash')
subdir('btree')
subdir('designs')
