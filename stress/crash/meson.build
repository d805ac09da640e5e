crash_engine = static_library('crash-engine', 'audit.c', 'engine.c',
  dependencies: [lfbuf_testing_dep, test_support_dep],
)

foreach name, source : {'power-cut': 'power_cut.c', 'kill': 'kill.c'}
  test('crash-' + name,
    executable('crash-' + name, source,
      link_with: crash_engine,
      dependencies: stress_harness_dep,
    ),
    suite: 'stress',
    timeout: 180,
  )
endforeach
