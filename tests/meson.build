subdir('support')
if not programs.disabled()
  subdir('cli')
  subdir('kit')
  subdir('papers')
  subdir('replay')
  if is_variable('lfb_sim')
    subdir('sim')
  endif
endif

cmocka_dep = dependency('cmocka', required: tests)
if cmocka_dep.found()
  subdir('layers')
  subdir('unit')
endif
