# Every design but the library's own: its name, and the file that defines `struct design NAME_design`.
# A line here puts it in lfb-bench, lfb-sim and the stress programs; see docs/writing-a-design.md.
designs = {
  'locked-sweep': 'locked.c',
  'bgwriter': 'locked.c',
  'bgreclaimer': 'bgreclaimer.c',
  'atomic-sweep': 'atomic.c',
  'sampled': '../../docs/examples/sampled.c',
}

design_files = ['cleaner.c', 'daemon.c', 'design.c', 'strategy.c']
design_entries = []
foreach name, file : designs
  design_entries += 'X("@0@", @1@_design)'.format(name, name.underscorify())
  if file not in design_files
    design_files += file
  endif
endforeach
configure_file(input: 'list.h.in', output: 'list.h',
  configuration: {'DESIGNS': ' '.join(design_entries)})

# Each program compiles them as it does its copy of the library.
design_sources = files(design_files)
design_include = include_directories('..')
