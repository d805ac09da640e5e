bench_run_sources += files('data.c', 'descent.c', 'fingerprints.c', 'pgbench.c', 'workload.c', 'zipf.c')
