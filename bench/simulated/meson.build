libdw_dep = dependency('libdw', required: programs)
if not libdw_dep.found()
  subdir_done()
endif

# The profiles are built in, the default first.
fs = import('fs')
machine_names = ['xeon', 'epyc', 'graviton']
machine_texts = []
foreach name : machine_names
  text = fs.read(meson.project_source_root() / 'sim/machines' / name + '.ini')
  machine_texts += '{ "@0@", "@1@" },'.format(name, '\\n'.join(text.replace('"', '\\"').split('\n')))
endforeach
configure_file(input: 'machines.inc.in', output: 'machines.inc',
  configuration: {'MACHINES': '\n'.join(machine_texts)})

simulated_bench_lib = static_library('bench-simulated', bench_measured_sources,
  c_args: simulated_args + bench_args,
  include_directories: [sim_includes, bench_include],
  dependencies: sim_needs,
  build_by_default: false,
)

lfb_sim_args = [
  '-DLFB_VERSION="@0@"'.format(meson.project_version()),
  '-DLFB_MACHINE_NAMES="@0@"'.format(', '.join(machine_names)),
]
# All of lfb-sim but the library, so that a test can link another.
lfb_sim_dep = declare_dependency(
  link_whole: [simulated_bench_lib, static_library('sim-commands',
    'check.c', 'hot_lines.c', 'line_names.c', 'loops.c', 'main.c', 'profile.c', 'published.c',
    'runs.c', 'symbols.c', bench_run_sources,
    c_args: lfb_sim_args,
    include_directories: [sim_includes, bench_include],
    dependencies: [sim_needs, report_deps, libdw_dep],
    build_by_default: false,
  )],
  dependencies: [sim_dep, report_deps, libdw_dep, cc.find_library('m')],
)

lfb_sim = executable('lfb-sim',
  link_depends: custom_target('lfb-sim-calls',
    input: [simulated_lib, simulated_bench_lib], output: 'calls-checked', command: sim_check_calls),
  link_with: simulated_lib,
  dependencies: lfb_sim_dep,
  install: true,
)
