# The fuzz target builds the readers again, with its own flags.
trace_sources = files(
  'trace/columns.c',
  'trace/fields.c',
  'trace/lines.c',
  'trace/source.c',
  'trace/text.c',
  'trace/trace.c',
  'trace/values.c',
)
trace_deps = [
  dependency('libzstd', required: programs, disabler: true),
  cc.find_library('csv', has_headers: 'csv.h', required: programs, disabler: true),
]

# All of a replay that needs no pool. The tests link it too.
tape_dep = declare_dependency(
  include_directories: bench_include,
  dependencies: [kit_dep, trace_deps],
  link_with: static_library('tape', 'belady.c', 'numbering.c', 'tape.c', trace_sources,
    include_directories: bench_include,
    dependencies: [kit_dep, trace_deps],
  ),
)

bench_sources += files('options.c', 'pool.c', 'replay.c')
bench_deps += tape_dep
