# Each folder appends its sources, dependencies and compiler flags to these.
bench_sources = files('main.c')
bench_deps = [lfbuf_internal_dep, kit_dep, report_deps, jemalloc_dep, cc.find_library('m')]
bench_include = include_directories('.')
bench_args = ['-DLFB_VERSION="@0@"'.format(meson.project_version())]
bench_options = []

# A folder uses only those before it.
foreach folder : ['workloads', 'designs', 'engines', 'run', 'replay', 'calls', 'footprint', 'freelist']
  subdir(folder)
endforeach

lfb_bench = executable('lfb-bench', bench_sources,
  c_args: bench_args,
  override_options: bench_options,
  dependencies: bench_deps,
  install: true,
)
