unit_topics = [
  'checkpoints', 'checksums', 'eviction', 'failures_disk', 'failures_frames', 'files',
  'footprint', 'inspection', 'internal_dirty', 'internal_ring', 'internal_table', 'io', 'latches',
  'internal_topology',
  'length', 'log', 'misuse', 'model', 'overtaking', 'pins', 'pool', 'readahead', 'reclaimers',
  'rings', 'streams', 'threads', 'uring', 'views', 'writers',
]

unit_sources = files('job.c', 'process.c', 'rig.c', 'trace.c', 'unit.c')
foreach topic : unit_topics
  unit_sources += files('topics' / topic + '.c')
endforeach

unit_tests = executable('unit-tests', unit_sources,
  dependencies: [lfbuf_testing_dep, test_support_dep, cmocka_dep, jemalloc_dep],
)

foreach topic : unit_topics
  test(topic, unit_tests, args: topic, suite: 'unit', timeout: 180)
endforeach
