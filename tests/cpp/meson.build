if not add_languages('cpp', native: false, required: tests)
  subdir_done()
endif

foreach name, exceptions : {'guards': 'default', 'guards-no-exceptions': 'none'}
  test(name,
    executable(name, 'guards.cc',
      dependencies: [lfbuf_dep, test_support_dep],
      override_options: ['cpp_std=c++11', 'cpp_eh=' + exceptions],
    ),
    suite: 'cpp',
    timeout: 120,
  )
endforeach

# The script brings its own flags and runs what it builds, so one plain native build is enough.
if get_option('b_sanitize') == 'none' and not meson.is_cross_build()
  foreach compiler : ['g++', 'clang++']
    test('guards-' + compiler, find_program('compilers.sh'),
      args: compiler,
      suite: 'cpp',
      timeout: 300,
    )
  endforeach
endif

# Naming its sources here gives clang-tidy their flags.
static_library('guards-cost', 'cost.cc', 'stubs.cc',
  dependencies: lfbuf_dep,
  build_by_default: false,
)
