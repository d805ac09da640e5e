bench_sources += files('async.c', 'misses.c')
