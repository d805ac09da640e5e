project('lfbuf', 'c',
  # From the header, which must serve without a build.
  version: run_command('awk',
    '/^#define LFB_VERSION_(MAJOR|MINOR|PATCH) / { printf "%s%s", dot, $3; dot = "." }',
    files('include/lfbuf.h'), check: true).stdout(),
  license: 'MIT',
  meson_version: '>=0.63',
  default_options: ['c_std=c11', 'warning_level=3', 'buildtype=release', 'b_ndebug=if-release'],
)

cc = meson.get_compiler('c')

# Before any dependency is sought, or the complaint would be that one is missing.
if host_machine.system() != 'linux'
  error('lfbuf needs Linux, but this build is for ' + host_machine.system())
elif cc.get_define('__SIZEOF_POINTER__') != '8'
  error('lfbuf needs a 64-bit target, but this compiler makes 32-bit programs')
elif not cc.has_header_symbol('features.h', '__GLIBC__')
  error('lfbuf needs glibc, but this compiler uses another C library, such as musl')
elif not cc.has_header_symbol('string.h', 'strerrordesc_np', args: '-D_GNU_SOURCE')
  error('lfbuf needs glibc 2.32 or later')
endif

add_project_arguments('-D_GNU_SOURCE', language: 'c')
add_project_arguments(
  cc.get_supported_arguments(
    '-Wshadow', '-Wconversion', '-Wstrict-prototypes', '-Wmissing-prototypes', '-Wvla',
    '-Wformat=2', '-Wundef', '-Wwrite-strings',
  ),
  language: 'c',
)

# A parent project gets the library alone, unless it asks for more.
programs = get_option('programs').disable_auto_if(meson.is_subproject())
tests = get_option('tests').disable_auto_if(meson.is_subproject())

# The programs' allocator. It would blind a sanitizer.
jemalloc_dep = dependency('', required: false)
if get_option('b_sanitize') == 'none' and not (programs.disabled() and tests.disabled())
  jemalloc_dep = dependency('jemalloc', required: programs.enabled())
endif

subdir('src')

sqlite = get_option('sqlite').disable_auto_if(meson.is_subproject())
sqlite_dep = dependency('sqlite3', version: '>=3.32', required: sqlite)
if sqlite_dep.found()
  subdir('sqlite')
endif

if not (programs.disabled() and tests.disabled())
  subdir('kit')
  subdir('docs/examples/btree')
  subdir('bench/designs')
endif

# The simulator takes the place of a sanitizer's runtime, so it cannot be built beside one.
simulating = get_option('b_sanitize') == 'none' and not (programs.disabled() and tests.disabled())
if simulating
  subdir('sim')
endif

if not programs.disabled()
  subdir('bench')
  if simulating
    subdir('bench/simulated')
  endif
  if sqlite_dep.found()
    subdir('bench/sqlite')
  endif
endif

if not tests.disabled()
  # These suites need more tools and minutes. `--setup all` runs them too, as CI does.
  add_test_setup('default', is_default: not meson.is_subproject(),
    exclude_suites: ['apsw', 'designs-long', 'install', 'planted', 'numa', 'scaling'])
  add_test_setup('all')
  subdir('tests')
  subdir('tests/cpp')
  subdir('stress')
  subdir('stress/models')
  subdir('stress/numa')
  if simulating
    subdir('stress/weak')
  endif
  subdir('tests/install')
  subdir('docs/examples')
  subdir('tests/examples')
  if sqlite_dep.found()
    subdir('tests/sqlite')
  endif
endif
