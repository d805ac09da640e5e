sqlite_bench = executable('sqlite-bench', 'main.c', 'after_commit.c', 'select.c', 'update.c', 'writer.c',
  c_args: '-DEXTENSION="@0@"'.format(lfbuf_sqlite.full_path()),
  dependencies: [sqlite_dep, jemalloc_dep, kit_dep, report_deps],
  link_depends: lfbuf_sqlite,
)
