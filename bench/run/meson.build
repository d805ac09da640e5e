bench_run_sources += files(
  'causes.c', 'clients.c', 'drawing.c', 'options.c', 'pacer.c', 'perf.c', 'plan.c', 'results.c',
  'rows.c', 'run.c', 'series.c', 'trial.c',
)
