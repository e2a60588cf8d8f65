# snakemake --profile profiles/slurm
# Add your site's slurm_account and slurm_partition under default-resources if it needs them.
executor: slurm
jobs: 50
latency-wait: 60

# Minutes and megabytes: at least three times the time and twice the memory that the default config's
# jobs were measured to use. The last line of each job's log gives what it used.
default-resources:
  runtime: 1
  mem_mb: 600
set-resources:
  run_benchmark: {runtime: 15}
  vary_benchmark: {runtime: 15}
  vary_reading: {runtime: 3}
  run_artificial: {runtime: 3}
  measure_planning: {runtime: 3, mem_mb: 1000}
  score_method: {runtime: 5, mem_mb: 1000}
  record_log: {runtime: 5, mem_mb: 1000}
  try_controller: {runtime: 15, mem_mb: 3000}
  report_control: {runtime: 2, mem_mb: 1000}
  # For a space of 10,000 states, a table of 45,000 rows and a log of 50,000 steps.
  cluster_own_space: {runtime: 10, mem_mb: 2000}
  plot_own_space: {runtime: 2, mem_mb: 1000}
  fit_own_table: {runtime: 10, mem_mb: 2000}
  learn_own_log: {runtime: 10, mem_mb: 3000}
  plot_own_log: {runtime: 2, mem_mb: 1000}

# Most jobs take a few seconds, less than a wait in the queue, so they are submitted together.
groups:
  build_scenario: scenario
  compute_path_table: scenario
  sample_chains: experiment
  summarise_chains: experiment
  scan_scale: experiment
  judge_experiment: experiment
  plot_experiment: experiment
  plot_diagnostics: experiment
  plot_traces: experiment
  read_dataset: dataset
  simulate_robot: dataset
  fit_illustrations: summary
  plot_scenarios: summary
  tabulate_parameters: summary
  tabulate_partitions: summary
  report_clustering: summary
  plot_planning: summary
  judge_planning: summary
  plot_illustrations: summary
  plot_artificial: summary
  plot_benchmarks: summary
  tabulate_artificial: summary
  tabulate_density: summary
  judge_density: summary
  tabulate_sensitivity: summary
  plot_sensitivity: summary
  plot_own_space: summary
  plot_own_table: summary
  report_own: summary
  tabulate_claims: summary
  write_report: summary
group-components:
  scenario: 10
  experiment: 6
  dataset: 14
  summary: 10
# A group runs on at most this many cores of one node.
cores: 2
