# The library, compiled so that each of its accesses to memory calls the simulator.
# Line numbers name the hot lines.
simulated_args = lfbuf_args + [
  '-fsanitize=thread', '-g', '-DSIMULATED', '-U_FORTIFY_SOURCE', '-include', 'sim/shim.h',
]
if cc.get_id() == 'clang'
  # libdw finds a line only through the table of address ranges, which clang leaves out.
  simulated_args += ['-fno-sanitize-thread-func-entry-exit', '-gdwarf-aranges']
else
  simulated_args += ['--param=tsan-instrument-func-entry-exit=0', '-Wno-tsan']
endif
sim_includes = [kit_include, public_include, private_include]
sim_needs = lfbuf_internal_dep.partial_dependency(compile_args: true)

simulated_lib = static_library('lfbuf-simulated', lfbuf_portable_sources,
  c_args: simulated_args,
  include_directories: sim_includes,
  dependencies: sim_needs,
  build_by_default: false,
)

sim_modelled = [
  'fallocate64', 'fdatasync', 'pread64', 'preadv64', 'pthread_join', 'pthread_mutex_lock',
  'pthread_mutex_trylock', 'pthread_mutex_unlock', 'pthread_setcancelstate', 'pwritev64',
  'sched_yield', 'statx',
]
sim_link_args = []
foreach call : sim_modelled
  sim_link_args += '-Wl,--wrap=' + call
endforeach
sim_check_calls = [files('check-calls'), '@OUTPUT@', ','.join(sim_modelled), '@INPUT@']

# Linked whole, so that its team takes the place of the kit's. Add simulated_lib, or one like it.
sim_dep = declare_dependency(
  link_whole: static_library('sim',
    'arena.c', 'caches.c', 'files.c', 'hooks.c', 'scheduler.c', 'sim.c', 'team.c', 'threads.c',
    'waits.c',
    include_directories: sim_includes,
    implicit_include_directories: false,
    dependencies: sim_needs,
    build_by_default: false,
  ),
  link_args: sim_link_args,
  include_directories: sim_includes,
  dependencies: kit_dep,
)

# The default profile as a C initializer, for programs that read no profiles.
sim_usual_costs = []
foreach line : import('fs').read('machines/xeon.ini').split('\n')
  if line.contains('=') and not line.startswith('#')
    sim_usual_costs += '.' + line
  endif
endforeach
sim_usual_machine = '{' + ','.join(sim_usual_costs) + '}'
