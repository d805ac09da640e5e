# SQLite and cmocka dictate the signatures.
sqlite_test_args = ['-Wno-unused-parameter']

outsider = executable('outsider', 'outsider.c', c_args: sqlite_test_args, dependencies: sqlite_dep)

sqlite_test_args += [
  '-DEXTENSION="@0@"'.format(lfbuf_sqlite.full_path()),
  '-DOUTSIDER="@0@"'.format(outsider.full_path()),
]
sqlite_test_deps = [sqlite_dep, test_support_dep]
sqlite_harness = static_library('harness', 'harness.c',
  c_args: sqlite_test_args,
  dependencies: sqlite_test_deps,
)

sqlite_topics = [
  'bytes', 'faults', 'forking', 'loading', 'recording', 'restoring', 'sharing', 'snapshots',
  'stalls',
]
foreach name : sqlite_topics
  test('sqlite-' + name,
    executable(name, name + '.c',
      c_args: sqlite_test_args,
      dependencies: [sqlite_test_deps, dependency('cmocka', required: tests, disabler: true)],
      link_with: sqlite_harness,
      export_dynamic: name in ['restoring', 'stalls'], # They replace fstat() and fsync().
    ),
    depends: [lfbuf_sqlite, outsider],
    env: get_option('b_sanitize') == 'thread' ? ['LFB_TEST_UNDER_TSAN=1'] : [],
    suite: 'sqlite',
    timeout: 120,
  )
endforeach

bank = executable('bank', 'bank.c',
  c_args: sqlite_test_args,
  dependencies: sqlite_test_deps,
  link_with: sqlite_harness,
)
# Its processes are killed, so a sanitizer cannot wait for their exit to fail the test.
bank_env = environment()
foreach options : ['TSAN_OPTIONS', 'UBSAN_OPTIONS']
  bank_env.append(options, 'halt_on_error=1')
endforeach
foreach journal_mode : ['delete', 'wal']
  test('sqlite-bank-' + journal_mode, bank,
    args: journal_mode,
    depends: lfbuf_sqlite,
    env: bank_env,
    suite: 'sqlite',
    timeout: 120,
  )
endforeach

# A sanitized extension cannot be loaded into a plain Python.
if get_option('b_sanitize') == 'none'
  test('apsw', find_program('apsw.sh'), args: lfbuf_sqlite, suite: 'apsw', timeout: 400)
endif
