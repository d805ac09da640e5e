bench_run_sources += files(
  'clients.c', 'options.c', 'perf.c', 'plan.c', 'results.c', 'rows.c', 'run.c', 'trial.c',
)
