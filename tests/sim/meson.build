# lfb-sim as its users call it, and with faults planted.
lfb_sim_planted = executable('lfb-sim-planted', 'false_sharing.c',
  c_args: simulated_args,
  include_directories: [sim_includes, test_support_includes],
  implicit_include_directories: false,
  dependencies: [lfb_sim_dep, sim_needs],
  link_args: '-Wl,--wrap=lfb_mark_dirty',
  link_with: simulated_lib,
)
blocking_lib = static_library('blocking', 'blocking.c', 'namesake.c',
  c_args: simulated_args,
  include_directories: sim_includes,
  dependencies: sim_needs,
)

test('sim-fairness', executable('sim-fairness', 'fairness.c',
    c_args: '-DSIM_USUAL_MACHINE=' + sim_usual_machine,
    dependencies: [test_support_dep, sim_dep, sim_needs],
    link_with: simulated_lib,
  ),
  suite: 'sim',
)

foreach name : ['calibration', 'load', 'rows', 'planted', 'refusals', 'scaling']
  test('sim-' + name, bats,
    args: ['--tap', files(name + '.bats')],
    env: {
      'LFB_SIM': lfb_sim.full_path(),
      'REAL_BENCH': lfb_bench.full_path(),
      'LFB_SIM_PLANTED': lfb_sim_planted.full_path(),
      'BLOCKING_ARCHIVE': blocking_lib.full_path(),
      'MODELLED_CALLS': ','.join(sim_modelled),
      'JQ': jq.full_path(),
    },
    depends: [lfb_bench, lfb_sim, lfb_sim_planted, blocking_lib],
    protocol: 'tap',
    suite: name == 'scaling' ? name : 'sim',
    timeout: 600,
  )
endforeach
