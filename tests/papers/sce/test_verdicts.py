from pathlib import Path

import pytest

from statecodes.datasets.catalogue import UCI_SETS
from statecodes.papers.sce import verdicts as density
from statecodes.papers.sce.runs import Runs
from statecodes.pipeline.sources import locate

PUBLISHED = density.read_published(locate(Path("data/published/density.yaml")))


def as_published(name, error_factor=1.0, extra_dimensions=0):
    """Two runs around each published mean, with the reduced methods' results distorted."""
    records = []
    for method, (error, _) in {**PUBLISHED.errors[name], density.IGNORING_X: (0, 0)}.items():
        dimension = PUBLISHED.dimensions[name].get(method, (0, 0))[0] + extra_dimensions
        error *= error_factor if method in PUBLISHED.dimensions[name] else 1
        common = {"reducer": method[0], "estimator": method[1], "dimension": dimension}
        records += [
            {"run": run, "error": error + 0.001 * (2 * run - 1), **common} for run in (0, 1)
        ]
    return Runs(name, records=records)


def verdicts(benchmarks, sce=0.01, smi=0.02):
    records = [
        {"n_train": 100, "reducer": reducer, "estimator": "lscde", "subspace_error": error}
        for reducer, error in (("sce", sce), ("smi", smi))
    ]
    claims = density.judge_density(benchmarks, [Runs("a", records=records)], PUBLISHED)
    return {claim.claim: claim.verdict for claim in claims}


def test_the_scale_column_is_multiplied_in():
    assert PUBLISHED.errors["energy"]["none", "lscde"] == pytest.approx((-21.2, 0.6))


def test_the_published_results_reproduce_themselves():
    judged = verdicts([as_published(name) for name in PUBLISHED.errors])
    assert list(judged.values()) == ["reproduced"] * (len(UCI_SETS) + 3)


def test_wrong_results_turn_every_verdict():
    wrong = [as_published(name, error_factor=0.1, extra_dimensions=3) for name in UCI_SETS]
    assert set(verdicts(wrong, sce=0.03).values()) == {"not reproduced"}


@pytest.mark.parametrize(
    ("factor", "verdict"),
    [
        (0.7, "not reproduced"),
        (0.9, "partly"),
        (1.0, "reproduced"),
        (1.1, "partly"),
        (1.3, "not reproduced"),
    ],
)
def test_a_row_is_judged_by_its_distance(factor, verdict):
    assert verdicts([as_published("yacht", factor)])["Table 11.1: Yacht"] == verdict


def test_a_row_in_which_no_cell_agrees_is_not_reproduced():
    runs = as_published("red_wine")
    for record in runs.records:
        record["error"] *= 1.1
    assert verdicts([runs])["Table 11.1: Red Wine"] == "partly"  # The two noisy cells agree.
    for record in runs.records:
        record["error"] *= 1 if record["estimator"] == "lscde" else 2
    assert verdicts([runs])["Table 11.1: Red Wine"] == "not reproduced"


@pytest.mark.parametrize(
    ("blind", "control"), [(-2, "fails"), (-5.5, "partly"), (-6.45, "passes"), (-8, "fails")]
)
def test_a_row_that_needs_no_inputs_is_not_earned(blind, control):
    runs = as_published("yacht")
    for record in runs.records:
        record["error"] += blind * (record["reducer"] == "ignore_x")
    claim = density.judge_density([runs], [], PUBLISHED)[0]
    assert (claim.verdict, claim.control) == ("reproduced", control)
    assert claim.is_earned == (control != "passes")
    assert ("beats" in claim.caveat) == (blind == -8)


@pytest.mark.parametrize(("name", "control"), [("servo", "passes"), ("physicochem", "partly")])
def test_guessing_passes_only_where_the_published_dimensions_are_low(name, control):
    assert density.judge_dimensions([as_published(name)], PUBLISHED.dimensions).control == control


def test_cells_are_compared_on_uci_sets_alone():
    benchmarks = [as_published("yacht", 2), as_published("robot_2"), Runs("servo", "No mirror.")]
    cells = density.compare_cells(benchmarks, PUBLISHED.errors)
    assert [cell.agrees for cell in cells] == [False] * 4 + [True] * 2


def test_a_missing_set_is_not_judged():
    judged = verdicts([Runs("yacht", "No mirror.")])
    assert judged["Table 11.1: Yacht"] == judged["Table 11.2"] == "not measured"
