# Merged over config.yaml by the quick profile.
note: The quick profile made this report. Its sizes are too small for the verdicts to mean anything.

clustering:
  only: [OS1, ToH5]
  chains: 8
  sweeps: 20
  repeats: 2
  chains_per_job: 16
  scan: {per_decade: 1, repeats: 1}

planning:
  only: [grid_world]
  trials: 2
  queries: 2
  walks: 2
  chains: 2
  described_paths: 20

density:
  only: [yacht, energy, robot_2]
  runs: 2
  robot_rows: 300
  artificial: {runs: 2, training_rows: [50, 100], test_rows: 100, illustration_rows: 100}
  protocol:
    {n_widths: 3, max_width: 0.3, n_ridges: 2, n_centres: 20, n_folds: 2, n_starts: 1,
     max_iterations: 5, max_dimension: 2, max_test_rows: 100}

sensitivity:
  readings: [authors, hops]
  lambdas: [1.0e-7, 1.0e-5, 1.0e-3]
  alphas: [0.01, 1]
  repeats: 1
  master_seeds: 2
  undone: {search_100_centres: null, early_stop: null, no_floor: null, 100_centres: null,
           coarse_widths: null, narrower_widths: null, standardised: null}

compare:
  runs: 2
  methods: [defaults_floored, published]

control: {systems: [Servo, Pendulum], runs: 1, steps: 5000, nuisance: 4, episodes: 3}
