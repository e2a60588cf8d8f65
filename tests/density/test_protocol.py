import json
import subprocess
import sys
from dataclasses import asdict, replace

import numpy as np
import pytest

from statecodes.datasets.artificial import artificial_set, true_subspace
from statecodes.datasets.catalogue import UCI_SETS
from statecodes.datasets.uci import load_uci
from statecodes.density.protocol import (
    SplitFitter,
    artificial_run,
    benchmark_run,
    draw_split,
    illustration,
)
from statecodes.density.settings import Protocol
from statecodes.density.subspace.search import dimension_ladder, has_stalled
from statecodes.errors import InputError

QUICK = Protocol(n_widths=3, max_width=0.3, n_ridges=2, n_centres=30, n_folds=2, max_iterations=8)


def by_method(rows):
    return {(row["reducer"], row["estimator"]): row for row in rows}


@pytest.mark.parametrize("change", [{}, {"optimiser": "geodesic"}, {"separate_widths": True}])
def test_benchmark_run_is_repeatable_and_reduction_helps(change):
    X, Y = artificial_set("a", 300, 0)
    settings = replace(QUICK, max_dimension=2, **change)
    rows = benchmark_run(X, Y, 100, 1, settings)
    assert json.loads(json.dumps(rows)) == benchmark_run(X, Y, 100, 1, settings)
    found = by_method(rows)
    assert len(found) == 7
    assert found["none", "ekde"]["dimension"] == 5
    assert found["sce", "lscde"]["dimension"] <= 2
    assert found["sce", "lscde"]["error"] < found["none", "lscde"]["error"]
    assert found["sce", "lscde"]["error"] < found["ignore_x", "kde"]["error"]


@pytest.mark.parametrize(("name", "bound"), [("a", 0.06), ("b", 0.25)])
def test_sce_recovers_the_true_subspace(name, bound):
    X, Y = artificial_set(name, 400, 0)
    settings = Protocol(n_folds=2, max_width=0.3, n_widths=5, n_ridges=3)
    found = by_method(artificial_run(X, Y, true_subspace(name), 250, 0, settings))
    assert found["sce", "lscde"]["subspace_error"] < bound
    assert found["true", "lscde"]["subspace_error"] == pytest.approx(0, abs=1e-12)
    assert found["none", "lscde"]["subspace_error"] is None


def test_held_out_rows_never_reach_their_folds_subspace():
    """With pure noise, a subspace that had seen the rows would seem to beat ignoring x."""
    rng = np.random.default_rng(0)
    X, Y = rng.random((60, 20)), rng.random((60, 1))
    fit = SplitFitter(X, Y, 0, Protocol()).reduce("sce", [3], ["lscde"])["lscde"]
    assert fit.dimension_losses[3] > -0.55  # The uniform density's own loss is -0.5.


def test_yacht_is_one_dimensional(uci_mirror):
    X, Y = load_uci("yacht", uci_mirror / "yacht" / UCI_SETS["yacht"].file)
    found = by_method(benchmark_run(X, Y, 80, 0, Protocol()))
    assert found["sce", "lscde"]["dimension"] == 1
    assert found["sce", "lscde"]["error"] < 2.5 * found["none", "lscde"]["error"]


def test_illustration_holds_densities():
    X, Y = artificial_set("b", 80, 0)
    drawn = illustration(X, Y, 0, replace(QUICK, max_width=0.04, normaliser_floor=0), n_grid=60)
    for name in ("none", "sce"):
        assert np.trapezoid(drawn[name], drawn["y_grid"]) == pytest.approx(np.ones(60), abs=0.02)


def test_a_floor_on_the_normaliser_fades_lscde_alone():
    X, Y = artificial_set("a", 200, 0)
    narrow = replace(QUICK, n_widths=1, n_ridges=1, max_dimension=1)
    plain, floored = (
        by_method(benchmark_run(X, Y, 40, 0, replace(narrow, normaliser_floor=floor)))
        for floor in (0, 2.2e-16)
    )
    assert floored["none", "lscde"]["error"] != pytest.approx(plain["none", "lscde"]["error"], 1e-3)
    for method in (("none", "ekde"), ("ignore_x", "kde")):
        assert floored[method] == plain[method]


def test_split_is_disjoint_and_capped():
    X = np.arange(50.0)[:, None]
    split = draw_split(X, X, 20, 0, Protocol(max_test_rows=25))
    assert len(np.unique(np.vstack([split.X_train, split.X_test]))) == 45
    with pytest.raises(InputError, match="n_train"):
        draw_split(X, X, 50, 0, Protocol())


def test_a_radius_that_leaves_a_row_alone_is_eligible_only_if_allowed():
    X = np.append(np.linspace(0, 0.3, 59), 1.0)[:, None]
    Y = np.sin(40 * X) / 2
    radii = [
        SplitFitter(X, Y, 0, Protocol(empty_neighbourhood=rule))
        .in_subspace(np.eye(1), ["ekde"])["ekde"]
        .density.radius
        for rule in ("allowed", "ineligible")
    ]
    assert radii[0] < 0.1 and radii[1] >= 0.7


def test_without_patience_every_dimension_is_tried():
    X, Y = artificial_set("a", 80, 0)
    tried = [
        SplitFitter(X / 6, Y / np.ptp(Y), 0, replace(QUICK, patience=patience))
        .reduce("sce", range(1, 6), ["lscde"])["lscde"]
        .dimension_losses
        for patience in (1, None)
    ]
    assert len(tried[0]) < len(tried[1]) == 5


def test_ladder_and_patience():
    assert dimension_ladder(27) == [1, 2, 3, 4, 5, 6, 8, 10, 13, 17, 22, 27]
    assert has_stalled([-2, -1, -1.5], 2)
    assert not has_stalled([-1, -2, -1.5], 2)


@pytest.mark.parametrize(
    "bad",
    [
        {"n_folds": 1},
        {"optimiser": "adam"},
        {"min_width": 0},
        {"n_centres": 2.5},
        {"normaliser_floor": -1},
    ],
)
def test_bad_settings_are_named(bad):
    assert Protocol(**json.loads(json.dumps(asdict(QUICK)))) == QUICK
    with pytest.raises(InputError, match=next(iter(bad))):
        Protocol(**bad)


def test_protocol_imports_no_heavy_library():
    code = (
        "import sys, statecodes.density.protocol; print({'sklearn', 'pandas'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"
