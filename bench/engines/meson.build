bench_run_sources += files(
  'checkpointer.c',
  'disk.c',
  'engine.c',
  'floor.c',
  'head_storage.c',
  'kernel.c',
  'lfbuf.c',
  'slow_storage.c',
  'stats.c',
  'tree.c',
  'tree_files.c',
)
bench_measured_sources += files('lfbuf_client.c', 'tree_client.c') + btree_sources
bench_include = [bench_include, btree_include]

rocksdb_dep = dependency('rocksdb', version: '>=7.8', include_type: 'system',
  required: get_option('rocksdb'))
if rocksdb_dep.found() and add_languages('cpp', native: false, required: get_option('rocksdb'))
  bench_sources += files('rocksdb.cc')
  bench_deps += rocksdb_dep
  bench_args += '-DHAVE_ROCKSDB'
  bench_options += 'cpp_std=c++20'
endif

bdb_dep = cc.find_library('db', has_headers: 'db.h', required: get_option('bdb'))
if bdb_dep.found()
  bench_sources += files('bdb.c')
  bench_deps += bdb_dep
  bench_args += '-DHAVE_BDB'
endif
