# The tests link this too.
verdict_sources = files('verdict.c')

bench_sources += files('build.c', 'compare.c', 'options.c', 'results.c') + verdict_sources
