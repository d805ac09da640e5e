example_folder = '../../docs/examples'
example_args = '-Wno-unused-parameter' # A storage's signatures are given.

test('warm-restart', find_program('warm_restart.sh'),
  args: executable('warm-restart', example_folder / 'warm_restart.c', dependencies: lfbuf_dep),
  suite: 'examples',
)

test('many-files', find_program('many_files.sh'),
  args: [
    executable('many-files', example_folder / 'many_files.c',
      c_args: example_args,
      dependencies: lfbuf_dep,
    ),
    executable('many-files-watched', example_folder / 'many_files.c', 'sync_watch.c',
      c_args: example_args,
      include_directories: include_directories('..'),
      dependencies: lfbuf_dep,
      link_args: ['-Wl,--wrap=pwritev64', '-Wl,--wrap=fdatasync', '-Wl,--wrap=close'],
    ),
  ],
  suite: 'examples',
  timeout: 120,
)
