foreach way : ['pkg-config', 'wrap', 'dist']
  test('install-' + way, find_program('ways_in.sh'), args: way, suite: 'install', timeout: 400)
endforeach
foreach platform : ['32-bit', 'musl']
  test('refuse-' + platform, find_program('refusals.sh'), args: platform, suite: 'install',
    timeout: 120)
endforeach

# The script builds these itself. Naming them here gives clang-tidy their flags.
static_library('install-guests', 'host.c', 'plugin.c',
  dependencies: lfbuf_dep,
  build_by_default: false,
)
