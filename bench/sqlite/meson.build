executable('sqlite-bench', 'main.c', 'select.c', 'update.c',
  c_args: '-DEXTENSION="@0@"'.format(lfbuf_sqlite.full_path()),
  dependencies: [sqlite_dep, jemalloc_dep, kit_dep],
  link_depends: lfbuf_sqlite,
)
