# The guests' init is linked statically, which a sanitizer's runtime forbids.
if get_option('b_sanitize') != 'none' or host_machine.cpu_family() != 'x86_64'
  subdir_done()
endif

guest_needs = []
foreach name : ['ck', 'liburcu-bp', 'liburcu-cds', 'liburing']
  guest_needs += dependency(name, static: true)
endforeach
if not cc.links('int main(void) { return 0; }', name: 'a static program for the numa suite',
  args: '-static', dependencies: guest_needs)
  subdir_done()
endif

guest_init = executable('numa-init', 'checks.c', 'confine.c', 'init.c', 'machine.c',
  # Its objects, because the archive would bring its shared libraries along.
  objects: lfbuf_lib.extract_all_objects(recursive: false),
  include_directories: [public_include, private_include],
  dependencies: [guest_needs, test_support_dep],
  link_args: '-static',
  build_by_default: false,
)

test('numa', find_program('boot'),
  args: [guest_init, meson.current_build_dir()],
  suite: 'numa',
  timeout: 900,
)
