unit_topics = [
  'async', 'below_lsn', 'bias', 'bounds', 'checkpoints', 'checksums', 'decoding', 'detaching',
  'doomed', 'double_write', 'eviction', 'failures_disk', 'failures_frames', 'files', 'footprint',
  'forks', 'hosts', 'idle', 'inspection', 'internal_dirty', 'internal_queue', 'internal_sync',
  'internal_table', 'internal_topology', 'io', 'latches', 'late_opens', 'length', 'locks', 'log',
  'losses', 'many_cpus', 'many_files', 'merges', 'model', 'overtaking', 'pacing', 'partitions',
  'pins', 'pool', 'probes', 'readahead', 'reclaimers', 'recording', 'repair', 'resized', 'resizing',
  'rings', 'scarcity', 'side_data', 'stalled_frames', 'stalls', 'statistics', 'streams',
  'temporary', 'threads', 'transfers', 'uring', 'views', 'writers',
]

unit_sources = files('job.c', 'process.c', 'rig.c', 'trace.c', 'unit.c', 'topics/stall_rig.c',
  'topics/spare_rig.c')
foreach topic : unit_topics
  unit_sources += files('topics' / topic + '.c')
endforeach

unit_tests = executable('unit-tests', unit_sources,
  c_args: '-DSAMPLES_PATH="@0@"'.format(meson.current_source_dir() / 'samples'),
  dependencies: [lfbuf_testing_dep, test_support_dep, cmocka_dep, jemalloc_dep],
  link_args: ['-Wl,--wrap=fallocate64', '-Wl,--wrap=lfb_alloc', '-Wl,--wrap=sync_file_range',
    '-Wl,--wrap=lfb_cpu_count', '-Wl,--wrap=lfb_current_cpu', '-Wl,--wrap=lfb_thread_start',
    '-Wl,--wrap=pthread_create'],
)

foreach topic : unit_topics
  test(topic, unit_tests, args: topic, suite: 'unit', timeout: 180)
endforeach

test('slips',
  executable('slip-tests', 'rig.c', 'unit.c', 'topics/slips.c',
    include_directories: private_include,
    dependencies: [lfbuf_dep, test_support_dep, cmocka_dep],
  ),
  suite: 'unit',
)
