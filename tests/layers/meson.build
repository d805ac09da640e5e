# Each links its own layer and those that it stands on, and nothing else of the library.
layer_tests = {
  'frame': {'layers': []},
  'table': {'layers': ['table']},
  'freelist': {'layers': ['freelist']},
  'policy': {'layers': ['policy'], 'each': ['adaptive', 'clock', 'fifo', 'lru', 'lru2']},
}

foreach name, plan : layer_tests
  sources = lfbuf_pause_source + lfbuf_system_sources
  foreach layer : ['sys', 'frame'] + plan['layers']
    sources += lfbuf_layers[layer]
  endforeach
  program = executable('layer-' + name, name + '.c',
    objects: lfbuf_testing_lib.extract_objects(sources),
    dependencies: [
      lfbuf_testing_dep.partial_dependency(compile_args: true, includes: true),
      kit_dep, cmocka_dep,
    ],
  )
  foreach policy : plan.get('each', [])
    test('layer-' + policy, program, args: policy, suite: 'layers')
  endforeach
  if not plan.has_key('each')
    test('layer-' + name, program, suite: 'layers')
  endif
endforeach

bats = find_program('bats', required: false)
if bats.found() and not meson.is_cross_build()
  test('layer-check', bats, args: files('check.bats'), suite: 'layers')
endif
