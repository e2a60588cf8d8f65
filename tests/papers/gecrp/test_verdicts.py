import numpy as np
import pytest
from paper_experiments import planned, prepare
from scipy.optimize import linear_sum_assignment

from statecodes.papers.gecrp.null import run_null
from statecodes.papers.gecrp.outcomes import Outcome, most_found
from statecodes.papers.gecrp.partition_checks import (
    Task,
    build_checks,
    parse_groups,
    printed_clusters,
)
from statecodes.papers.gecrp.published_partition import compare_partition
from statecodes.papers.gecrp.stored import Scan, Summary
from statecodes.papers.gecrp.verdicts import (
    Null,
    best_scale,
    describe_range,
    judge_experiment,
    score,
)

PLAN = planned()


def outcome(partition, agreement=1.0, undecided=0.0):
    return Outcome(np.array(partition), agreement, undecided)


def published_outcome(name):
    groups = parse_groups(printed_clusters(PLAN.published(name)))[::-1]
    return outcome([k for _, k in sorted((s, k) for k, group in enumerate(groups) for s in group)])


def judge(name, outcomes, scan):
    task = prepare(PLAN, name)[2]
    null = Null(score(PLAN.published(name), outcomes, task), None)
    return judge_experiment(PLAN.entry(name), task, outcomes, scan, null).claim


def verdict(name, outcomes):
    return score(PLAN.published(name), outcomes, prepare(PLAN, name)[2]).verdict


def test_the_config_holds_all_17_experiments_as_the_paper_poses_them():
    assert [PLAN.published(name)["figure"] for name in PLAN.judged] == list(range(4, 21))


@pytest.mark.parametrize("name", PLAN.judged)
def test_a_wrong_result_is_not_reproduced(name):
    experiment, embedding, _ = prepare(PLAN, name)
    count = len(embedding.log_probability)
    assert verdict(name, [outcome([0] * count)]) == "not reproduced"
    (right,) = experiment.outcomes(embedding, 1, 5)
    shuffled = np.random.default_rng(0).permutation(right.partition)
    wrong = outcome(shuffled, agreement=1.0 if name == "OS2" else 0.3)
    assert verdict(name, [wrong]) == "not reproduced"


def test_a_wrong_scale_turns_the_verdict():
    for scale, expected in [(1e-7, "reproduced"), (1e-6, "partly"), (1e-3, "not reproduced")]:
        experiment, embedding, _ = prepare(planned(experiments={"ToH3": {"lambda": scale}}), "ToH3")
        assert verdict("ToH3", experiment.outcomes(embedding, 3, 25)) == expected


def test_verdict_follows_the_median_seed():
    right, wrong = published_outcome("OS1"), outcome([0] * 25)
    assert verdict("OS1", [wrong, right, right]) == "reproduced"
    assert verdict("OS1", [right, wrong, wrong]) == "not reproduced"


def test_each_published_partition_lists_every_state_once():
    for name in PLAN.judged:
        order = PLAN.published(name)["checks"].get("ordered", {}).get("rising")
        for stated in filter(None, [printed_clusters(PLAN.published(name)), order]):
            listed = [state for group in parse_groups(stated) for state in group]
            doors = [2, 11, 12, 21] if name == "GW2" else []
            assert sorted(listed + doors) == list(
                range(len(PLAN.config.spaces[PLAN.scenario(name)]))
            )


def test_gradient_tells_uphill_from_downhill():
    task = prepare(PLAN, "GW3")[2]
    (check,), moves = build_checks({"gradient": {}}), np.array(task.from_goals[0], dtype=int)
    assert check.measure(outcome(moves), task) == 1
    assert check.measure(outcome(moves.max() - moves), task) == 0


def test_a_cluster_around_each_goal_needs_no_extra_and_no_shared_cluster():
    nearest = np.argmin(prepare(PLAN, "GW6")[2].from_goals, axis=0)
    assert verdict("GW6", [outcome(nearest)]) == "reproduced"
    assert verdict("GW6", [outcome(np.minimum(nearest, 3))]) == "not reproduced"
    assert verdict("GW6", [outcome([*nearest[:14], 5, *nearest[15:]])]) == "not reproduced"


def relabelled(name, first, second):
    """The published partition with two of its clusters in each other's place."""
    labels = published_outcome(name).partition
    return outcome(np.select([labels == first, labels == second], [second, first], labels))


HANOI_TRIANGLES = published_outcome("ToH2").partition
PATCHES = np.arange(25) // 5 // 3 * 2 + np.arange(25) % 5 // 3
# For each kind of check: an experiment that has it, a result that passes, and a near miss.
NEAR_MISSES = {
    "partition": (
        "ToH3",
        published_outcome("ToH3"),
        outcome(published_outcome("ToH3").partition.clip(0, 6)),
    ),
    "ordered": ("ToH1", published_outcome("ToH1"), relabelled("ToH1", 2, 3)),
    "scattered": ("OS2", outcome(np.random.default_rng(0).integers(3, size=25)), outcome(PATCHES)),
    "cluster_count": ("GW3", outcome(np.arange(29) % 12), outcome(np.arange(29) % 11)),
    "stable": ("GW3", outcome([0] * 29, 0.9), outcome([0] * 29, 0.7)),
    "unstable": ("OS2", outcome(PATCHES, 0.2), outcome(PATCHES, 0.7)),
    "undecided": ("OS2", outcome(PATCHES, undecided=0.9), outcome(PATCHES, undecided=0.3)),
    "has_cluster": ("ToH4", outcome(HANOI_TRIANGLES), outcome([3, *HANOI_TRIANGLES[1:]])),
    "resembles": ("ToH6", outcome(HANOI_TRIANGLES), published_outcome("ToH3")),
    "asymmetric": ("ToH6", published_outcome("ToH3"), published_outcome("ToH1")),
}


@pytest.mark.parametrize("kind", NEAR_MISSES)
def test_each_check_fails_for_a_plausible_wrong_result(kind):
    name, right, wrong = NEAR_MISSES[kind]
    (check,), task = build_checks({kind: PLAN.published(name)["checks"][kind]}), PLAN.task(name)
    assert [check.holds(check.measure(one, Task(**task))) for one in (right, wrong)] == [
        True,
        False,
    ]


def test_every_kind_of_check_is_shown_to_fail():
    used = {kind for name in PLAN.judged for kind in PLAN.published(name)["checks"]}
    assert used == {*NEAR_MISSES, "gradient", "one_cluster_per_goal"}


def test_the_right_clusters_in_the_wrong_order_are_only_partly_right():
    assert verdict("OS1", [relabelled("OS1", 0, 2)]) == "partly"


def test_a_published_partition_keeps_its_own_order():
    ours = relabelled("ToH1", 2, 3).partition
    labels, differing, is_ordered = compare_partition(PLAN.published("ToH1"), ours)
    assert (differing, is_ordered) == ([], True)
    assert labels[[1, 3, 6, 5, 0]].tolist() == [0, 1, 2, 3, 4]


@pytest.mark.parametrize(("passing", "expected"), [(1e-4, "reproduced"), (6.3e-5, "partly")])
def test_an_illegible_exponent_is_no_licence_for_any_scale(passing, expected):
    right, wrong = published_outcome("OS3"), outcome(range(25))
    scales = [1e-5, 6.3e-5, 1e-4]
    scan = Scan(scales, [[right if scale == passing else wrong] for scale in scales], [])
    assert judge("OS3", [right], scan).verdict == expected


@pytest.mark.parametrize(("name", "passes"), [("ToH2", True), ("OS4", False)])
def test_hops_find_the_triangles_but_not_the_corridor(name, passes):
    """Between opposite corners, every state of an open space is on a shortest route."""
    experiment, _, task = prepare(PLAN, name)
    space, other = PLAN.config.spaces[PLAN.scenario(name)], PLAN.null(name)["other_scales"]
    null = run_null(experiment, space, PLAN.published(name), task, 3, 25, other[::3])
    assert (null.score.verdict == "reproduced") == passes


def test_the_null_may_choose_its_scale_only_where_the_experiment_did():
    assert not PLAN.null("ToH5")["other_scales"]
    plan = planned(experiments={"ToH5": {"lambda": 1e-9}})
    experiment, _, task = prepare(plan, "ToH5")
    space, other = plan.config.spaces["hanoi"], plan.null("ToH5")["other_scales"]
    null = run_null(experiment, space, plan.published("ToH5"), task, 3, 25, other)
    assert (null.scale, null.score.verdict) == (1e-3, "reproduced")


def test_the_mirror_of_hanoi_is_a_symmetry_of_its_moves():
    left, right = np.transpose(
        parse_groups(PLAN.published("ToH6")["checks"]["asymmetric"]["mirror"])
    )
    image = np.arange(27)
    image[left], image[right] = right, left
    moves = PLAN.config.spaces["hanoi"].moves()
    assert sorted(image[moves].tolist()) == moves.tolist()


def test_a_calibrated_claim_shows_the_printed_result_beside_it():
    right, wrong = published_outcome("GW5"), outcome(range(29))
    scan = Scan([1e-7, 0.01, 0.1], [[wrong], [right], [right]], printed=[wrong])
    claim = judge("GW5", [right], scan)
    assert (claim.verdict, claim.calibrated) == ("reproduced", True)
    assert "λ = 1e-7): ARI 0.00" in claim.measured
    assert "from λ = 0.01 to 0.1 (a plateau)" in claim.measured


@pytest.mark.parametrize(
    ("name", "departure", "unconfirmed"),
    [
        ("ToH3", "none", "reproduced"),
        ("ToH1", "calibrated setting", "partly"),
        ("ToH2", "changed equation", "partly"),
    ],
)
def test_a_departure_counts_only_if_the_scan_confirms_it(name, departure, unconfirmed):
    right, wrong = published_outcome(name), outcome(range(27))
    for scanned, expected in [(right, "reproduced"), (wrong, unconfirmed)]:
        scan = Scan([0.1], [[scanned]], printed=[])
        claim = judge(name, [right], scan)
        assert (claim.verdict, claim.departure) == (expected, departure)
        assert bool(claim.caveat) == (expected == "partly")
        assert "spike" not in claim.measured or scanned is right


def test_clusters_that_only_repeat_the_assignment_to_goals_are_said_to():
    for name, said in [("OS5", True), ("GW5", True), ("GW6", True), ("ToH5", False)]:
        experiment, embedding, _ = prepare(PLAN, name)
        found = experiment.outcomes(embedding, 1, 10)
        claim = judge(name, found, Scan([0.1], [found], []))
        assert ("nearest goal" in claim.caveat) == said


def test_the_partition_shown_is_the_one_that_most_seeds_found(tmp_path):
    odd, common, renumbered = outcome([0, 1, 2, 2]), outcome([0, 0, 1, 1]), outcome([1, 1, 0, 0])
    outcomes = [odd, common, outcome([0, 1, 0, 1]), renumbered]
    Summary(outcomes, np.eye(4), np.ones((1, 9)), 1, most_found(outcomes)).save(tmp_path / "s.npz")
    summary = Summary.load(tmp_path / "s.npz")
    assert (summary.shown.partition.tolist(), summary.found_by) == ([0, 0, 1, 1], "2 of 4 seeds")
    all_different = [[0, 1, 2, 3, 3, 3], [0, 0, 0, 1, 1, 1], [0, 0, 0, 1, 2, 3]]
    assert most_found(list(map(outcome, all_different))) == 1


@pytest.mark.parametrize("name", ["OS4", "GW2", "ToH3"])
def test_the_differing_states_are_the_fewest_that_must_move(name):
    rng, count = np.random.default_rng(0), len(PLAN.config.spaces[PLAN.scenario(name)])
    for n_clusters in (1, 3, 9):
        ours = rng.integers(n_clusters, size=count)
        labels, differing, _ = compare_partition(PLAN.published(name), ours)
        shared = np.zeros((labels.max() + 1, n_clusters))
        np.add.at(shared, (labels[labels >= 0], ours[labels >= 0]), 1)
        kept = shared[linear_sum_assignment(shared, maximize=True)].sum()
        assert len(differing) == np.sum(labels >= 0) - kept
    assert compare_partition(PLAN.published(name), labels.clip(0)).differing == []
    assert compare_partition(PLAN.published("GW3"), labels) is None


def test_calibration_takes_the_middle_of_the_widest_best_run():
    scales = [1e-9, 1e-8, 1e-7, 1e-6, 1e-5, 2e-5, 4e-5, 6e-5, 1e-4]
    assert best_scale(scales, [1, 1, 1, 0.9, 1, 1, 1, 1, 0.2]) == 1e-8
    assert "spike" in describe_range([1e-5, 2e-5])
