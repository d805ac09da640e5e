check_model = find_program('check')

foreach model, flags : {
  'bias': [], 'claim': [], 'latch': [], 'pin': [], 'queue': ['--lock-free'],
  'table': ['--lock-free'], 'wake': [],
}
  test('model-' + model, check_model,
    args: [flags, files(model + '.pml')],
    suite: 'models',
    timeout: 120,
  )
endforeach
