# The extension reaches SQLite through the table that its host hands over, so it links none.
lfbuf_sqlite = shared_module('lfbuf_sqlite',
  'cache.c', 'database.c', 'extension.c', 'file.c', 'journal.c', 'loans.c', 'pool.c',
  'version.c',
  name_prefix: '',
  # SQLite and the storage seam dictate the signatures.
  c_args: '-Wno-unused-parameter',
  dependencies: [lfbuf_dep, sqlite_dep.partial_dependency(compile_args: true, includes: true)],
  gnu_symbol_visibility: 'hidden',
  # Reclaimers run this code until the process ends.
  link_args: ['-Wl,-z,nodelete', '-Wl,--exclude-libs,ALL'],
  install: true,
)
