bench_sources += files('cpus.c', 'machine.c', 'probes.c')
