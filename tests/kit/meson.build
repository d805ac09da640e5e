test('kit',
  executable('test_kit', 'test_kit.c',
    dependencies: [kit_dep, report_deps, dependency('cmocka', required: tests, disabler: true)],
    link_args: '-Wl,--wrap=pthread_create',
  ),
  suite: 'unit',
)
