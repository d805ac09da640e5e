bench_sources += files('file_set.c', 'merge.c', 'pass.c')
