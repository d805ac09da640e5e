# The fuzz target builds the readers again, with its own flags.
trace_sources = files(
  'numbering.c',
  'trace/blkparse.c',
  'trace/columns.c',
  'trace/fields.c',
  'trace/header.c',
  'trace/lines.c',
  'trace/names.c',
  'trace/oracle.c',
  'trace/recorded.c',
  'trace/rows.c',
  'trace/sample.c',
  'trace/source.c',
  'trace/text.c',
  'trace/trace.c',
  'trace/units.c',
  'trace/values.c',
)
trace_deps = [
  dependency('glib-2.0', version: '>=2.52', include_type: 'system', required: programs, disabler: true),
  dependency('libarchive', required: programs, disabler: true),
  cc.find_library('csv', has_headers: 'csv.h', required: programs, disabler: true),
]

# All of a replay that needs no pool. The tests link it too.
tape_dep = declare_dependency(
  include_directories: [bench_include, private_include],
  dependencies: [kit_dep, trace_deps],
  link_with: static_library('tape', 'belady.c', 'tape.c', trace_sources,
    include_directories: [bench_include, private_include],
    dependencies: [kit_dep, trace_deps],
  ),
)

bench_sources += files('calls.c', 'options.c', 'pool.c', 'replay.c', 'stage.c', 'summary.c')
bench_deps += tape_dep
