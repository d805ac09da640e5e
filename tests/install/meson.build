foreach way : ['pkg-config', 'wrap', 'dist']
  test('install-' + way, find_program('ways_in.sh'), args: way, suite: 'install', timeout: 400)
endforeach
test('install-programs', find_program('programs.sh'), suite: 'install', timeout: 400)
foreach host : ['unload-pkg-config', 'unload-subproject', 'fork']
  test('host-' + host, find_program('hosts.sh'), args: host, suite: 'install', timeout: 400)
endforeach
foreach platform : ['32-bit', 'musl']
  test('refuse-' + platform, find_program('refusals.sh'), args: platform, suite: 'install',
    timeout: 120)
endforeach

# The scripts build these themselves. Naming them here gives clang-tidy their flags.
static_library('install-guests',
  'forking_host.c', 'host.c', 'plugin.c', 'reloading_host.c', 'sieve_host.c', 'visit.c',
  dependencies: lfbuf_dep,
  build_by_default: false,
)
