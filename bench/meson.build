# Each folder appends its sources, dependencies and compiler flags to these.
bench_sources = files('main.c')
if jemalloc_dep.found()
  bench_sources += files('allocator.c')
endif
# lfb-sim has these two as well, and simulates the second.
bench_run_sources = []
bench_measured_sources = design_sources
bench_deps = [lfbuf_internal_dep, kit_dep, report_deps, jemalloc_dep, cc.find_library('m')]
bench_include = include_directories('.')
bench_args = ['-DLFB_VERSION="@0@"'.format(meson.project_version())]
bench_options = []

# A folder uses only those before it.
foreach folder : ['workloads', 'engines', 'run', 'compare', 'replay', 'calls', 'footprint', 'merge', 'async', 'freelist', 'machine']
  subdir(folder)
endforeach

lfb_bench = executable('lfb-bench', bench_sources, bench_run_sources, bench_measured_sources,
  c_args: bench_args,
  override_options: bench_options,
  dependencies: bench_deps,
  install: true,
)
