examples = [
  executable('first', 'first.c', dependencies: lfbuf_dep),
  executable('btree-shell', btree_sources, btree_shell_source, dependencies: lfbuf_dep),
]

# From the header alone.
sieve = shared_module('sieve', 'sieve.c',
  name_prefix: '',
  include_directories: public_include,
  dependencies: dependency('threads'),
)
foreach threads : ['8', '128']
  test('sieve-mixed-' + threads, stress_mixed,
    args: ['--threads', threads, '--policy', sieve], suite: 'examples', timeout: stress_timeout)
endforeach

test('examples', find_program('check.sh'), args: examples, suite: 'examples', timeout: 120)
