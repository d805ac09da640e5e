# The trace readers, the policies, and lfb-bench replay.
replay_test_deps = [dependency('cmocka', required: tests, disabler: true), test_support_dep, tape_dep]

replay_test_lib = static_library('replay-tests', 'reading.c', 'rig.c',
  dependencies: [replay_test_deps, lfbuf_testing_dep],
)

foreach name : ['adaptive', 'custom', 'models', 'seam', 'trace', 'trace_random']
  test(name,
    executable('test_' + name, 'test_' + name + '.c',
      link_with: replay_test_lib,
      dependencies: [replay_test_deps, lfbuf_testing_dep],
    ),
    suite: 'replay',
    timeout: 120,
  )
endforeach

# With the installed archive, whose hits are inlined.
recording_host = executable('recording_host', 'recording_host.c',
  include_directories: private_include,
  dependencies: [lfbuf_dep, test_support_dep],
)

foreach name : ['replay', 'forms', 'recorded', 'against_clock']
  test(name, find_program('bats', required: tests, disabler: true),
    args: ['--tap', files(name + '.bats')],
    env: {'LFB_BENCH': lfb_bench.full_path(), 'HOST': recording_host.full_path()},
    depends: [lfb_bench, recording_host],
    protocol: 'tap',
    suite: 'replay',
    timeout: 300,
  )
endforeach

if cc.get_id() == 'clang'
  fuzz_flags = ['-fsanitize=fuzzer,address,undefined', '-fno-sanitize-recover=all']
  executable('fuzz_trace', 'fuzz_trace.c', 'reading.c', trace_sources,
    include_directories: [bench_include, private_include],
    c_args: fuzz_flags,
    link_args: fuzz_flags,
    dependencies: [test_support_dep, kit_dep, trace_deps],
    build_by_default: false,
  )
endif
