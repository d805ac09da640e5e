# Each folder appends its sources, dependencies and compiler flags to these.
bench_sources = files(
  'main.c',
  'cli/args.c',
  'cli/memory.c',
  'cli/rounds.c',
  'output/plot.c',
  'output/progress.c',
  'output/report.c',
  'output/table.c',
  'output/text.c',
)
bench_deps = [
  lfbuf_internal_dep,
  jemalloc_dep,
  dependency('glib-2.0', version: '>=2.52', include_type: 'system', required: programs,
    disabler: true),
  dependency('jansson', required: programs, disabler: true),
  cc.find_library('csv', has_headers: 'csv.h', required: programs, disabler: true),
  cc.find_library('m'),
]
bench_args = ['-DLFB_VERSION="@0@"'.format(meson.project_version())]
bench_options = []

subdir('calls')
subdir('designs')
subdir('engines')
subdir('footprint')
subdir('freelist')
subdir('run')
subdir('workloads')

subdir('replay')

lfb_bench = executable('lfb-bench', bench_sources,
  c_args: bench_args,
  override_options: bench_options,
  dependencies: bench_deps,
  install: true,
)
