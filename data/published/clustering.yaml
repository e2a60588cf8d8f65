# What the geCRP paper reports, for comparison only: no partition is computed from this file.
#
# Source: D. Maisto, F. Donnarumma and G. Pezzulo, "Nonparametric Problem-Space Clustering: Learning
# Efficient Codes for Cognitive Control Tasks", Entropy 18(2):61, 2016, doi:10.3390/e18020061.
# Settings are from its Tables 1-3, and results from its Sections 3.3-3.5, in our own words.
#
# The copy at hand is scanned text without the pictures. `inferred` says what could not be read
# directly, and `lambda: null` marks an exponent that the scan does not show. `checks` turns each
# result into tests, which statecodes/papers/gecrp/partition_checks.py defines.
#
# Clusters are listed as the matrix's labels have them. Section 3.2 says that the labels follow the
# clusters' mean probability, but most just follow the states' numbers. So `ordered`, which lists
# states from the least probable up, has only what the text says, or what labels in another order do.

# An experiment is compared with the paper only on a space of this size.
scenarios:
  open_space: {states: 25, edges: 40}
  grid_world: {states: 29, edges: 38}
  hanoi: {states: 27, edges: 39}

experiments:
  OS1:
    figure: 4
    setup: {scenario: open_space, scheme: geCRP/subg/L, alpha: 0.08, lambda: 1.0e-5}
    result: Six clusters of states that lie alike about the centre.
    inferred: Three of the clusters are read from the labels of the matrix.
    checks:
      partition:
        clusters: 1 5 21 25 / 2 4 6 10 16 20 22 24 / 3 11 15 23 / 7 9 17 19 / 8 12 14 18 / 13
      ordered: {rising: 1 5 21 25 / 2 4 6 10 16 20 22 24 3 11 15 23 7 9 17 19 / 8 12 14 18 / 13}
  OS2:
    figure: 5
    setup: {scenario: open_space, scheme: geCRP/struc/L, alpha: 0.08, lambda: null}
    result: No stable partition, and any two states often share a cluster.
    inferred: The clusters are read from the labels of the matrix.
    checks:
      unstable: {}
      undecided: {}
      scattered: {clusters: 1 2 4 9 13 15 21 25 / 3 5 7 16 17 18 20 23 / 6 8 10 11 12 14 19 22 24}
  OS3:
    figure: 6
    setup: {scenario: open_space, scheme: geCRP/goal/L, alpha: 0.008, lambda: null, goals: [19]}
    result: Six rings about the goal.
    inferred: The three middle clusters are read from the labels of the matrix.
    checks:
      partition:
        clusters: 1 2 3 4 5 6 7 11 16 21 / 8 10 12 22 / 9 17 / 13 15 23 25 / 14 18 20 24 / 19
      ordered: {rising: 1 2 3 4 5 6 7 11 16 21 / 8 10 12 22 9 17 13 15 23 25 / 14 18 20 24 / 19}
  OS4:
    figure: 7
    setup: {scenario: open_space, scheme: geCRP/path/L, alpha: 0.008, lambda: null, start: 1, goals: [25]}
    result: Ten clusters, by distance from the start and the goal, which are each alone.
    inferred: The clusters are read from the labels of the matrix.
    checks:
      partition:
        clusters: 1 / 25 / 2 6 20 24 / 3 11 15 23 / 4 10 16 22 / 5 21 / 7 19 / 8 12 14 18 / 9 17 / 13
  OS5:
    figure: 8
    setup: {scenario: open_space, scheme: geCRP/multig/L, alpha: 0.08, lambda: 0.1, goals: [1, 21, 5, 25]}
    result: Four stable clusters, one around each goal.
    inferred: The clusters are read from the labels of the matrix.
    checks:
      partition: {clusters: 1 2 3 6 7 8 11 12 / 4 5 9 10 14 15 / 13 16 17 18 21 22 23 / 19 20 24 25}
      stable: {}

  GW1:
    figure: 9
    setup: {scenario: grid_world, scheme: geCRP/subg/L, alpha: 0.008, lambda: 1.0e-3}
    result: Five clusters, with the cells beside the doors the most probable.
    inferred: The map is rebuilt from the text. The clusters are read from the labels of the matrix.
    checks:
      partition:
        clusters: &GW1 9 12 13 14 16 22 27 / 3 11 18 25 28 / 1 6 7 29 / 2 4 5 8 17 19 24 26 / 10 15 20 21 23
      ordered: {rising: *GW1}
  GW2:
    figure: 10
    setup: {scenario: grid_world, scheme: geCRP/struc/L, alpha: 0.08, lambda: 1.0e-4}
    result: The four rooms. The doors 3, 12, 13 and 22 go either way.
    inferred: The map is rebuilt from the text. The exponent of λ is uncertain.
    checks:
      partition: {clusters: 1 2 7 8 / 4 5 6 9 10 11 / 14 15 16 19 20 21 25 26 27 / 17 18 23 24 28 29}
  GW3:
    figure: 11
    setup: {scenario: grid_world, scheme: geCRP/goal/L, alpha: 0.008, lambda: null, goals: [25]}
    result: Twelve stable clusters, in a gradient from the goal.
    inferred: The map is rebuilt from the text.
    checks: {cluster_count: {count: 12}, gradient: {}, stable: {}}
  GW4:
    figure: 12
    setup: {scenario: grid_world, scheme: geCRP/path/L, alpha: 0.008, lambda: 1.0e-7, start: 6, goals: [25]}
    result: Twelve stable clusters, by distance from the start and the goal.
    inferred: The map is rebuilt from the text.
    checks: {cluster_count: {count: 12}, gradient: {}, stable: {}}
  GW5:
    figure: 13
    setup: {scenario: grid_world, scheme: geCRP/multig/L, alpha: 0.01, lambda: 1.0e-7, goals: [25, 1, 13]}
    result: Five clusters. The two rooms at the goal 13 are one, and the goals 1 and 25 are alone.
    inferred: >-
      The map is rebuilt from the text. The exponent of λ is uncertain. The clusters are read from
      the labels of the matrix.
    checks:
      partition:
        clusters: 1 / 2 3 7 8 12 / 4 5 6 9 10 11 13 17 18 22 23 24 28 29 / 14 15 16 19 20 21 26 27 / 25
  GW6:
    figure: 14
    setup:
      {scenario: grid_world, scheme: geCRP/multig/L, alpha: 0.01, lambda: 1.0e-7, goals: [25, 1, 13, 6, 29]}
    result: Five clusters, one around each goal.
    inferred: The map is rebuilt from the text. The exponent of λ is uncertain.
    checks: {one_cluster_per_goal: {}}

  ToH1:
    figure: 15
    setup: {scenario: hanoi, scheme: geCRP/subg/L, alpha: 0.08, lambda: null}
    result: Five clusters, with the corners in one and the six main bottlenecks in another.
    inferred: Two of the clusters are read from the labels of the matrix.
    checks:
      partition:
        clusters: &ToH1 1 20 27 / 6 9 10 11 23 24 / 7 8 13 14 17 18 / 4 5 12 15 22 25 / 2 3 16 19 21 26
      ordered: {rising: *ToH1}
  ToH2:
    figure: 16
    setup: {scenario: hanoi, scheme: geCRP/struc/L, alpha: 0.08, lambda: null}
    result: The three triangles of nine states.
    checks:
      partition: {clusters: 1 2 3 4 5 6 7 8 9 / 10 12 13 16 17 20 21 22 23 / 11 14 15 18 19 24 25 26 27}
  ToH3:
    figure: 17
    setup: {scenario: hanoi, scheme: geCRP/goal/L, alpha: 0.008, lambda: 1.0e-7, goals: [20]}
    result: Nine clusters, in a gradient from the goal.
    inferred: The clusters are read from the labels of the matrix.
    checks:
      partition:
        clusters: 1 3 5 9 11 15 19 27 / 2 8 14 26 / 4 7 18 25 / 6 24 / 10 23 / 12 22 / 13 17 / 16 21 / 20
      ordered: {rising: 1 3 5 9 11 15 19 27 / 2 8 14 26 / 4 7 18 25 6 24 10 23 12 22 13 17 16 21 / 20}
  ToH4:
    figure: 18
    setup: {scenario: hanoi, scheme: geCRP/path/L, alpha: 0.08, lambda: 1.0e-8, start: 27, goals: [20]}
    result: >-
      Twelve stable clusters, by distance from the start and the goal. The states 1 to 9 form one
      of them.
    # That the start and the goal are each alone is not checked, since the model here imposes it.
    checks:
      cluster_count: {count: 12}
      has_cluster: {states: 1 2 3 4 5 6 7 8 9}
      gradient: {}
      stable: {}
  ToH5:
    figure: 19
    setup: {scenario: hanoi, scheme: geCRP/multig/L, alpha: 0.1, lambda: 1.0e-3, goals: [27, 20]}
    result: Six clusters, three for each goal.
    inferred: The clusters are read from the labels of the matrix.
    checks:
      partition: {clusters: 1 3 5 8 9 11 14 15 18 24 25 / 2 4 6 7 10 12 13 17 22 23 / 16 21 / 19 26 / 20 / 27}
  ToH6:
    figure: 20
    setup: {scenario: hanoi, scheme: geCRP/multig/L, alpha: 0.1, lambda: 1.0e-3, goals: [1, 11, 20, 27]}
    result: >-
      A gradient around each goal, without the mirror symmetry. The goal 20 and the states near it
      form a cluster much like one of the structure model.
    checks:
      gradient: {}
      asymmetric: {mirror: 2 3 / 4 5 / 6 9 / 7 8 / 10 11 / 12 15 / 13 14 / 16 19 / 17 18 / 20 27 / 21 26 / 22 25 / 23 24}
      resembles: {state: 20, states: 10 12 13 16 17 20 21 22 23}
