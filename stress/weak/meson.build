# The library and the scenarios, compiled as for the simulator but with other hooks behind them.
weak_includes = [sim_includes, stress_includes, test_support_includes]
# Stand-ins ignore arguments, and tables leave out zeros.
weak_args = ['-Wno-unused-parameter', '-Wno-missing-field-initializers']

weak_watched = static_library('weak-watched',
  lfbuf_sources, 'litmus.c', 'roles.c', 'scenarios.c', 'stage.c',
  c_args: simulated_args + weak_args + ['-UNDEBUG', '-g0', '-include', 'weak/every_site.h'],
  include_directories: weak_includes,
  implicit_include_directories: false,
  dependencies: sim_needs,
  override_options: ['optimization=1'],
)

weak_diverted = []
foreach function : [
  '__assert_fail', 'lfb_alloc', 'lfb_clock_ns', 'lfb_cpu_count', 'lfb_current_node', 'lfb_free',
  'lfb_futex_wait', 'lfb_futex_wake', 'lfb_map', 'lfb_map_huge', 'lfb_memory_nodes',
  'lfb_node_limit', 'lfb_sleep', 'lfb_thread_cpu_ns', 'lfb_thread_sleeps', 'lfb_thread_start',
  'lfb_undumped', 'lfb_unmap', 'pthread_join', 'pthread_mutex_lock', 'pthread_mutex_unlock',
]
  weak_diverted += '-Wl,--wrap=' + function
endforeach

stress_weak = executable('stress-weak',
  'hooks.c', 'main.c', 'memory.c', 'orderings.c', 'sites.c', 'system.c', 'threads.c',
  c_args: weak_args,
  include_directories: weak_includes,
  implicit_include_directories: false,
  link_whole: weak_watched,
  link_args: weak_diverted,
  dependencies: [kit_dep, lfbuf_links],
)

test('weak-litmus', stress_weak, args: '--litmus', suite: 'models', timeout: 120)
test('weak-memory', stress_weak, suite: 'models', timeout: 300)
test('weak-by-hand', find_program('sh'),
  args: ['-c', '"$0" --scenario view --weaken "*_valid fence" | grep "a valid view is"', stress_weak],
  suite: 'models',
  timeout: 120,
)
