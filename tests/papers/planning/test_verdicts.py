from pathlib import Path

import pytest
import yaml

from statecodes.papers.planning.results import MODELS, Estimate, Key
from statecodes.papers.planning.verdicts import judge_planning

PUBLISHED = yaml.safe_load(
    (Path(__file__).parents[3] / "data/published/planning.yaml").read_bytes()
)


def judge_struc(own, rival=(1.5, 1.5, 1.5), length=1.0, louvain=(1, 1, 1), random=(1, 1, 1)):
    """The claim on struc, given the speed-ups on three spaces."""
    speedups = dict.fromkeys(MODELS, rival) | {"struc": own, "louvain": louvain, "random": random}
    results = {}
    for method, values in speedups.items():
        for space, value in zip("abc", values, strict=True):
            results[Key(space, "two_level", method, "speedup")] = Estimate(value, 0)
            results[Key(space, "two_level", method, "length_ratio")] = Estimate(length, 0)
    return {claim.claim: claim for claim in judge_planning(results, PUBLISHED)}["planning struc"]


@pytest.mark.parametrize(
    ("measured", "verdict"),
    [
        ({"own": (2, 2, 0.5)}, "reproduced"),
        ({"own": (2, 1.2, 1.2)}, "partly"),
        ({"own": (2, 0.9, 0.9), "rival": (0.5, 0.5, 0.5)}, "not reproduced"),
        ({"own": (2, 2, 2), "length": 1.3}, "not reproduced"),
    ],
)
def test_the_rule_can_give_each_verdict(measured, verdict):
    assert judge_struc(**measured).verdict == verdict


def test_a_loss_to_a_baseline_is_stated():
    assert "loses to Louvain on 2 of 3" in judge_struc((2, 2, 2), louvain=(3, 3, 1)).measured
    assert "loses to no baseline" in judge_struc((2, 2, 2)).measured


def test_a_loss_to_another_model_is_stated():
    assert "goal on 2 of 3" in judge_struc((2, 1.2, 1.2)).measured
    assert "loses to no other model" in judge_struc((2, 2, 2)).measured


def test_without_spaces_nothing_is_measured():
    assert [claim.verdict for claim in judge_planning({}, PUBLISHED)] == ["not measured"] * 5


@pytest.mark.parametrize(
    ("random", "control"),
    [((1.8, 1.8, 1.8), "passes"), ((1.2, 1.2, 1), "partly"), ((1,) * 3, "fails")],
)
def test_random_clusters_are_judged_in_the_models_place(random, control):
    assert judge_struc((2, 2, 2), random=random).control == control
