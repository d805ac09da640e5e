wrap_args = []
foreach function : [
  'lfb_alloc', 'lfb_free', 'lfb_map', 'lfb_map_huge', 'lfb_reserve', 'lfb_unmap',
  'lfb_thread_start', 'pthread_mutex_lock',
]
  wrap_args += '-Wl,--wrap=' + function
endforeach

stress_faults = executable('faults', 'intercept.c', 'main.c', 'script.c',
  dependencies: stress_harness_dep,
  link_args: wrap_args,
)
test('faults', stress_faults,
  suite: 'stress',
  timeout: stress_timeout,
)
