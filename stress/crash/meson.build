crash_kill = executable('crash-kill', 'audit.c', 'engine.c', 'kill.c',
  dependencies: stress_harness_dep,
)
test('crash-kill', crash_kill,
  suite: 'stress',
  timeout: 180,
)

crash_torn = executable('crash-torn', 'audit.c', 'engine.c', 'torn.c',
  dependencies: stress_harness_dep,
)
test('crash-torn', crash_torn,
  suite: 'stress',
  timeout: stress_timeout,
)

# The model of the kernel takes the place of these calls.
kernel_calls = []
foreach function : [
  'pread64', 'preadv64', 'pwritev64', 'fdatasync', 'fsync', 'unlink', 'posix_fadvise64',
  'ftruncate64', 'fallocate64', 'posix_fallocate64',
]
  kernel_calls += '-Wl,--wrap=' + function
endforeach
kernel_dep = declare_dependency(
  sources: files('kernel/calls.c', 'kernel/kernel.c'),
  dependencies: stress_harness_dep,
  link_args: kernel_calls,
)

crash_cache = executable('crash-cache', 'cache.c', dependencies: kernel_dep)
test('crash-cache', crash_cache,
  suite: 'stress',
  timeout: stress_timeout,
)

crash_recovery = executable('crash-recovery',
  'recovery/judge.c', 'recovery/life.c', 'recovery/log.c', 'recovery/main.c', 'recovery/store.c',
  dependencies: kernel_dep,
)
test('crash-recovery', crash_recovery,
  args: sanitized or meson.is_cross_build() ? ['--duration', '5s'] : [],
  suite: 'stress',
  timeout: stress_timeout,
)
