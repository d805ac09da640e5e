bench_measured_sources += files(
  'atomic.c',
  'bgreclaimer.c',
  'cleaner.c',
  'daemon.c',
  'design.c',
  'locked.c',
  'strategy.c',
)
