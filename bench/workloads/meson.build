bench_sources += files('data.c', 'fingerprints.c', 'pgbench.c', 'workload.c', 'zipf.c')
