# What the programs and the tests share. Headers are "kit/NAME.h".
kit_include = include_directories('..')
kit_sources = files(
  'args.c', 'latency.c', 'memory.c', 'options.c', 'policy.c', 'program.c', 'progress.c', 'stop.c',
  'team.c',
)

# Only the programs report, so the tests build without these libraries.
report_deps = [
  dependency('glib-2.0', version: '>=2.52', include_type: 'system', required: programs),
  dependency('jansson', required: programs),
  cc.find_library('csv', has_headers: 'csv.h', required: programs),
]
report_headers = []
foreach dep : report_deps
  if dep.found()
    report_headers += dep.partial_dependency(compile_args: true, includes: true)
  endif
endforeach
if report_headers.length() == report_deps.length()
  kit_sources += files('option_fields.c', 'plot.c', 'report.c', 'rounds.c', 'table.c', 'text.c')
  # Apart from the kit, so that a new commit does not link every test again.
  report_deps += declare_dependency(link_with: static_library('commit',
    vcs_tag(command: [find_program('name-commit')], input: 'commit.c.in', output: 'commit.c'),
    include_directories: kit_include,
    implicit_include_directories: false,
  ))
else
  report_deps = disabler()
endif

kit_dep = declare_dependency(
  include_directories: [kit_include, public_include],
  dependencies: [dependency('threads'), dependency('dl')],
  link_with: static_library('kit', kit_sources,
    include_directories: [kit_include, public_include],
    implicit_include_directories: false, # Or <memory.h> would be ours.
    dependencies: report_headers,
  ),
)
