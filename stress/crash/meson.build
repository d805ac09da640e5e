test('crash-kill',
  executable('crash-kill', 'audit.c', 'engine.c', 'kill.c', dependencies: stress_harness_dep),
  suite: 'stress',
  timeout: 180,
)

test('crash-torn',
  executable('crash-torn', 'audit.c', 'engine.c', 'torn.c', dependencies: stress_harness_dep),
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

test('crash-cache',
  executable('crash-cache', 'cache.c', dependencies: kernel_dep),
  suite: 'stress',
  timeout: stress_timeout,
)

test('crash-recovery',
  executable('crash-recovery',
    'recovery/judge.c', 'recovery/life.c', 'recovery/log.c', 'recovery/main.c', 'recovery/store.c',
    dependencies: kernel_dep,
  ),
  args: sanitized or meson.is_cross_build() ? ['--duration', '5s'] : [],
  suite: 'stress',
  timeout: stress_timeout,
)
