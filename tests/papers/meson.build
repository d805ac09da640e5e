# What turns rounds into the papers' figures, and what tells whether they are current.
if find_program('git', required: false).found()
  test('papers', bats,
    args: ['--tap', files('papers.bats')],
    env: {'JQ': jq.full_path()},
    protocol: 'tap',
    suite: 'cli',
  )
endif
