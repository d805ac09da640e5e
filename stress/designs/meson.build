stress_full_pool = executable('stress-full-pool', 'full_pool.c', dependencies: stress_dep)

# Each design gets these runs: a suite, a name, a program and its flags.
design_runs = [
  ['designs', 'full-pool', stress_full_pool, []],
  ['designs', 'interleave', stress_interleave, ['--schedules', '50']],
  ['designs', 'mixed', stress_mixed, ['--policy', 'clock', '--duration', '30ms']],
  ['designs-long', 'interleave-1000', stress_interleave, ['--schedules', '1000']],
  ['designs-long', 'mixed-32', stress_mixed, ['--threads', '32']],
  ['designs-long', 'full-wrap', stress_full_wrap, []],
  ['designs-long', 'faults', stress_faults, ['--policy', 'clock']],
  ['designs-long', 'crash-kill', crash_kill, ['--duration', '1s']],
  ['designs-long', 'crash-torn', crash_torn, ['--duration', '1s']],
  ['designs-long', 'crash-recovery', crash_recovery, ['--duration', '1s']],
]
if simulating and not meson.is_cross_build()
  design_runs += [['designs-long', 'virtual-32', stress_virtual, ['--threads', '32']]]
endif

foreach design, file : designs
  foreach run : design_runs
    test(design + '-' + run[1], run[2],
      args: ['--reclaim', design] + run[3], suite: run[0], timeout: stress_timeout)
  endforeach
endforeach

if not meson.is_cross_build()
  wrong_interleave = executable('wrong-interleave', 'wrong.c',
    c_args: ['-include', 'interleave/every_atomic.h'],
    objects: stress_interleave.extract_objects(interleave_sources),
    dependencies: stress_dep,
    link_whole: stepped_lib,
    link_args: diverted + '-Wl,--wrap=design_name,--wrap=design_at',
  )
  test('design-verdicts', stress_bats,
    args: ['--tap', files('verdicts.bats')],
    env: {
      'WRONG_INTERLEAVE': wrong_interleave.full_path(),
      'STRESS_FREEZE': stress_freeze.full_path(),
      'STRESS_MIXED': stress_mixed.full_path(),
      'CRASH_CACHE': crash_cache.full_path(),
    },
    depends: [wrong_interleave, stress_freeze, stress_mixed, crash_cache],
    protocol: 'tap',
    suite: 'designs',
    timeout: stress_timeout,
  )
endif
