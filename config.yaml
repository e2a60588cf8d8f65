# Every experiment and setting. Change one and run again: only what it affects is recomputed.
# Paths are relative to the working directory. docs/guides/workflow.md has the details.

# The master seed. Each chain, split and task derives its own from it and from its name.
seed: 0

# A line to show at the top of the report.
note: ""

# Your own state spaces, clustered as by `statecodes cluster` into figures/spaces/NAME/.
own_spaces:
  # office: {file: maps/office.txt}
  # exits: {file: maps/office.txt, model: multig, goals: ["1,1", "11,11"]}

# Your own tables, modelled as by `statecodes fit` into figures/models/NAME/.
own_tables:
  # strength: {file: tables/mixes.xlsx, targets: [strength]}

# Your own logs, made into controllers as by `statecodes learn` in figures/controllers/NAME/.
own_logs:
  # arm: {file: logs_of_arm.csv, action: torque, reward: reward, episode: episode}
  # oven: {file: oven.csv, action: power, track: {temperature: set_point}}

# The look of the figures. A change here draws them again, and computes nothing.
figures:
  formats: [png, pdf]  # any of png, pdf and svg; a PNG is always written, for the report
  width: null          # inches; null gives each figure its own
  font: null           # an installed font or serif; null is DejaVu Sans
  font_size: 9         # points
  dpi: 200
  titles: true         # false leaves out the line above a figure, for a paper that has captions
  grey: false

# The experiments of the geCRP paper, and your own. docs/papers/gecrp.md explains them.
clustering:
  only: null           # a list of experiments to run, such as [OS1, GW2]; null runs all
  chains: 25           # Gibbs chains in an experiment
  sweeps: 50           # sweeps of each chain
  repeats: 10          # master seeds for each of the paper's experiments; a verdict is their median
  chains_per_job: 250  # changes no result; 1 gives each chain a job of its own
  # The values of λ at which the paper's experiments are also run, on seeds of their own.
  scan: {lowest: 1.0e-10, highest: 1.0, per_decade: 5, repeats: 3}

  # Where the paper leaves its equations open. The experiments follow `reading`, and the target
  # `sensitivity` tries all of `readings`. docs/papers/gecrp.md explains the keys.
  reading: ours
  readings:
    ours: {}  # one bit a move; calibrated
    last_degree: {last_degree: true}
    returning: {last_degree: true, returning_routes: true}
    two_bits: {bits_per_move: 2}
    three_bits: {bits_per_move: 3}
    authors: {bits_per_move: 3, last_degree: true, returning_routes: true}
    z_largest: {z: largest}
    z_lowest: {z: lowest}
    authors_z_lowest: {bits_per_move: 3, last_degree: true, returning_routes: true, z: lowest}
    hops: {hops: true}  # the null model

  # States are numbered from 1, row by row. A grid is a `file` or an inline `map`, drawn with # for
  # walls and . for free cells. `paths` is exact, approximate or auto (exact where that is quick).
  # The other kinds are open (rows, cols), hanoi (disks), four_rooms, rooms (rows, cols, seed, sides,
  # extra_doors) and maze (rows, cols, seed, loops). On a map, "row,col" from 0 names a state too.
  # With `file` alone, a scenario is any file that `statecodes cluster` reads, with its own names and
  # that command's options for reading.
  scenarios:
    open_space: {kind: open, rows: 5, cols: 5}
    grid_world: {kind: grid, file: data/scenarios/grid_world.txt}
    hanoi: {kind: hanoi, disks: 3}
    # four_rooms: {kind: grid, file: data/scenarios/four_rooms.txt}
    # metro: {file: maps/metro.graphml}

  # A scheme is geCRP/MODEL/KERNEL. Models: subg, struc, goal, path, multig, allg. Kernels: L and U
  # (Laplacian, uniform), logL and logU (the same on log-values, for larger spaces), P (for struc).
  # Settings marked "calibrated" are not the printed ones, and all results say so.
  experiments:
    OS1: {scenario: open_space, scheme: geCRP/subg/L, alpha: 0.08, lambda: 1.0e-5}
    OS2: {scenario: open_space, scheme: geCRP/struc/P, alpha: 0.08}  # calibrated
    OS3: {scenario: open_space, scheme: geCRP/goal/L, alpha: 0.008, lambda: 6.3e-5, goals: [19]}  # calibrated
    OS4: {scenario: open_space, scheme: geCRP/path/L, alpha: 0.008, lambda: 1.0e-8, start: 1, goals: [25]}  # calibrated
    OS5: {scenario: open_space, scheme: geCRP/multig/L, alpha: 0.08, lambda: 0.1, goals: [1, 21, 5, 25]}

    GW1: {scenario: grid_world, scheme: geCRP/subg/L, alpha: 0.008, lambda: 4.0e-4}  # calibrated
    GW2: {scenario: grid_world, scheme: geCRP/struc/P, alpha: 0.08}  # calibrated
    GW3: {scenario: grid_world, scheme: geCRP/goal/L, alpha: 0.008, lambda: 1.8e-7, goals: [25]}  # calibrated
    GW4: {scenario: grid_world, scheme: geCRP/path/L, alpha: 0.008, lambda: 6.3e-9, start: 6, goals: [25]}  # calibrated
    GW5: {scenario: grid_world, scheme: geCRP/multig/L, alpha: 0.01, lambda: 0.1, goals: [25, 1, 13]}  # calibrated
    GW6: {scenario: grid_world, scheme: geCRP/multig/L, alpha: 0.01, lambda: 0.1, goals: [25, 1, 13, 6, 29]}  # calibrated

    ToH1: {scenario: hanoi, scheme: geCRP/subg/L, alpha: 0.08, lambda: 1.0e-8}  # calibrated
    ToH2: {scenario: hanoi, scheme: geCRP/struc/P, alpha: 0.08}  # calibrated
    ToH3: {scenario: hanoi, scheme: geCRP/goal/L, alpha: 0.008, lambda: 1.0e-7, goals: [20]}
    ToH4: {scenario: hanoi, scheme: geCRP/path/L, alpha: 0.08, lambda: 1.0e-8, start: 27, goals: [20]}
    ToH5: {scenario: hanoi, scheme: geCRP/multig/L, alpha: 0.1, lambda: 1.0e-3, goals: [27, 20]}
    ToH6: {scenario: hanoi, scheme: geCRP/multig/L, alpha: 0.1, lambda: 1.0e-3, goals: [1, 11, 20, 27]}

    # corner: {scenario: four_rooms, scheme: geCRP/goal/logL, alpha: 0.008, lambda: 0.1, goals: [1]}

# Does each clustering suit its own task? See docs/papers/gecrp-planning.md.
planning:
  only: null             # a list of spaces to run, such as [four_rooms]; null runs all
  trials: 10             # draws of a start and goals, each with clusterings of its own
  queries: 10            # routes in a trial, for each task; a corridor has just one
  goals: 4               # goals of a tour, from 2 to 7
  walks: 10              # cover times and value iterations in a trial
  chains: 5              # Gibbs chains for the goal, path and multig clusterings of a trial
  described_paths: 1000  # shortest paths behind a description length
  # Described as under clustering.scenarios. Each must be connected.
  spaces:
    open_space: {kind: open, rows: 5, cols: 5}
    grid_world: {kind: grid, file: data/scenarios/grid_world.txt}
    hanoi: {kind: hanoi, disks: 3}
    four_rooms: {kind: four_rooms}
    hanoi_5: {kind: hanoi, disks: 5}
    rooms: {kind: rooms, rows: 6, cols: 6, seed: 0}
    maze: {kind: maze, rows: 22, cols: 22, seed: 0, loops: 0.1}

data:
  # A folder or URL that holds NAME/FILE for each UCI set, and is then the only source.
  # Where this is null, the variable STATECODES_DATA_MIRROR is used, and else the UCI host.
  mirror: null
  if_missing: skip  # leave out the rows of a set that cannot be fetched; `error` stops instead
  timeout: 60       # seconds for each attempt
  retries: 2

density:
  only: null        # a list of data sets, or null for all
  runs: 10          # random splits of each set
  runs_per_job: 10  # changes no result
  # The data sets, and the rows that each trains on. The scan of Table 11.1 shows only two digits of
  # these sizes, so all but Servo's and Yacht's are inferred.
  training_rows:
    housing: 100
    auto_mpg: 100
    servo: 50
    yacht: 80
    physicochem: 500
    white_wine: 400
    red_wine: 300
    forest_fires: 100
    concrete: 300
    energy: 200
    stock: 100
    robot_2: 100
    robot_4: 200
    robot_9: 500
  robot_rows: 2000  # simulated for each robot set
  artificial:       # Figures 11.1 and 11.2
    runs: 20
    training_rows: [50, 100, 200, 400]
    test_rows: 1000
    illustration_rows: 200
    protocol: {n_search_centres: 100}  # over `protocol` below, for speed
  # Calibrated: the published rows of the wines predict the first column. The other choice is quality.
  wine_target: fixed_acidity
  # Departures from the published protocol, such as {optimiser: geodesic}.
  # See docs/papers/dimension-reduction.md.
  protocol: {}
  # Over `protocol`, for the robots. They have no published rows to match, so their search is shorter.
  robot_protocol: {n_search_centres: 100, patience: 2}

# The `sensitivity` target, which the default run leaves out. docs/papers/sensitivity.md explains it.
sensitivity:
  readings: null  # a list of names from clustering.readings; null tries all
  lambdas: [1.0e-10, 1.0e-9, 1.0e-8, 1.0e-7, 1.0e-6, 1.0e-5, 1.0e-4, 1.0e-3, 0.01, 0.1, 1]
  alphas: []      # a sweep of α too, such as [0.001, 0.01, 0.1, 1]
  repeats: 3      # master seeds at each setting of an experiment
  master_seeds: 5 # for Tables 11.1 and 11.2: `seed` and those that follow it
  # Each undoes a calibrated choice of the `density` section. Set one to null to leave it out.
  undone:
    wine_quality: {wine_target: quality}
    search_100_centres: {protocol: {n_search_centres: 100}}
    any_radius: {protocol: {empty_neighbourhood: allowed}}
    early_stop: {protocol: {patience: 2}}
    no_floor: {protocol: {normaliser_floor: 0}}
    100_centres: {protocol: {n_centres: 100}}
    coarse_widths: {protocol: {n_widths: 5}}
    narrower_widths: {protocol: {min_width: 0.01, n_widths: 11}}
    standardised: {protocol: {scaling: standard}}

# The `compare` target. Each method is counted against the defaults under the same floor.
compare:
  runs: 3
  methods: [defaults_floored, no_trend, published, forest_kde, sir,
            defaults, forest_unfloored, networks, statsmodels, ngboost]

# The `control` target; docs/methods/control.md describes the methods.
control:
  systems: [Servo, Heaters, DeadTime, BlindPendulum,  # rigs, which take the first four methods
            MountainCar, Pendulum, Acrobot, UMaze, Medium, FourRooms, HeatedPendulum, WindyPendulum]
  methods: [ours, logger, clone, linear, truth, none, pca, tica, sce, fqi]
  runs: 3       # logs of each system
  steps: null   # of a log; null is 20,000, and 50,000 in a maze
  nuisance: 20  # irrelevant columns, mixed with a Gymnasium system's own by a rotation
  episodes: 30  # in the real environment, for each score
