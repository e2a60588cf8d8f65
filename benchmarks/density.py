"""The default density beside LightGBM, CatBoost and quantile-forest. See docs/methods/densities.md.

    python benchmarks/density.py [PART...] [--data FOLDER] [--seed N]

It needs the dependency group `benchmarks`, and FOLDER must hold uci/physicochem/CASP.csv. Times
are CPU seconds on one thread. The peers' scores are kept in results/benchmarks, as are those of
`tables` for each checkout: run that part first with PYTHONPATH=OTHER_CHECKOUT/src to compare.
"""

import json
import resource
import sys
import tempfile
import warnings
from pathlib import Path

import density_data as data
import numpy as np
import pandas as pd
from density_peers import PEERS, opg, pinball
from markdown import header, row, run_parts, timed
from scipy.linalg import subspace_angles
from threadpoolctl import threadpool_limits

import statecodes
from statecodes import ReducedDensity, SCEReducer
from statecodes.commands.fit import fit_table

NINETEEN, SEVEN = np.arange(1, 20) / 20, np.array([0.05, 0.1, 0.25, 0.5, 0.75, 0.9, 0.95])
ROOT = Path(__file__).resolve().parents[1]
KEPT = ROOT / "results/benchmarks"


def fit(training, seed=0):
    return ReducedDensity(random_state=seed).fit(training.X, training.y, **training.splitting)


def ours(training, test, levels):
    return fit(training).quantile(test.X, levels)


def score(method, training, test, levels):
    """Return the pinball loss, and the seconds to fit and to predict."""
    quantiles, seconds = timed(method, training, test, levels)
    return pinball(quantiles, test.y, levels), seconds


def kept(name, function, *arguments):
    if not (path := KEPT / f"{name}.json").exists():
        KEPT.mkdir(parents=True, exist_ok=True)
        path.write_text(json.dumps(function(*arguments)))
    return json.loads(path.read_bytes())


def coverage(model, X, y):
    low, high = model.quantile(X, [0.05, 0.95]).reshape(len(y), 2).T
    return np.mean((low <= y) & (y <= high))


def repeats(options):
    header("400 rows", "Coverage of new rows", "What `fit` reports")
    rng = np.random.default_rng(options.seed)
    (X, y), new = data.friedman(400, 8, rng), data.friedman(3000, 8, rng)
    rows = np.arange(400)
    cases = {f"each {k} times": (rows.repeat(k), 0) for k in (1, 2, 5)}
    cases["each 1 to 5 times"] = rows.repeat(rng.integers(1, 6, 400)), 0
    cases["bootstrapped"] = rng.choice(rows, 400), 0
    cases["each 3 times, with 2% of noise"] = rows.repeat(3), 0.02
    for name, (chosen, jitter) in cases.items():
        table = X.assign(y=y).iloc[chosen]
        table += jitter * table.std().to_numpy() * rng.normal(size=table.shape)
        with tempfile.TemporaryDirectory() as folder:
            table.to_csv(path := Path(folder, "table.csv"), index=False)
            summary = fit_table(path, Path(folder, "fit"), ["y"])
            model = statecodes.load(Path(folder, "fit")).density
        row(name, f"{coverage(model, *new):.0%}", f"{summary['coverage']['y']:.0%}")


def gaps(options):
    header("y, with no x₁ from -1 to 1", "Rows", "Inputs", "Coverage in the gap", "Flagged")
    rng = np.random.default_rng(options.seed)
    functions = {
        "sin 2x₁": lambda X: np.sin(2 * X[:, 0]),
        "x₁² + x₂": lambda X: X[:, 0] ** 2 + X[:, -1],
        "tanh 3x₁": lambda X: np.tanh(3 * X[:, 0]),
        "sin x₁ + x₂ x₃ / 3": lambda X: np.sin(X[:, 0]) + X[:, 1] * X[:, -1] / 3,
    }
    sizes = (300, 2), (600, 3), (1000, 2), (4000, 6)
    for (name, function), (n_rows, n_inputs) in zip(functions.items(), sizes, strict=True):
        X = rng.uniform(-3, 3, (3 * n_rows // 2, n_inputs))
        y, gap = function(X) + rng.normal(0, 0.1, len(X)), abs(X[:, 0]) < 1
        model = ReducedDensity(random_state=0).fit(X[~gap], y[~gap])
        shares = coverage(model, X[gap], y[gap]), model.is_remote(X[gap]).mean()
        row(name, np.sum(~gap), n_inputs, *(f"{share:.0%}" for share in shares))


def series(options):
    header("Series", "Coverage of the last fifth", "Warns of drift", "Pinball over best peer's")
    shares = []
    for name in data.SERIES:
        training, test = data.split_series(name)
        shares.append(coverage(model := fit(training), test.X, test.y))
        loss = pinball(model.quantile(test.X, SEVEN), test.y, SEVEN)
        best = min(kept(f"{name}, {p}", score, PEERS[p], training, test, SEVEN)[0] for p in PEERS)
        drifts = any(note.kind == "drift" for note in model.warnings_)
        row(name, f"{shares[-1]:.0%}", "yes" if drifts else "no", f"{loss / best:.2f}")
    row("Mean", f"{np.mean(shares):.0%}", "", "")


def tables(options):
    def own(training, test):
        model, seconds = timed(fit, training)
        return pinball(model.quantile(test.X, NINETEEN), test.y, NINETEEN), seconds

    ours(*data.split_series("British gas"), SEVEN)  # loads the compiled code
    records = {}
    for name, table in data.TABLES.items():
        rows, case = data.split_table(table, options.seed), f"{name}, {options.seed}"
        if ROOT not in Path(statecodes.__file__).resolve().parents:
            kept(f"{case}, other checkout", own, *rows)
            continue
        found = {p: kept(f"{case}, {p}", score, PEERS[p], *rows, NINETEEN) for p in PEERS}
        if (KEPT / f"{case}, other checkout.json").exists():
            found["other checkout"] = kept(f"{case}, other checkout", None)
        records[name] = {"ours": own(*rows), **found}
    if records:
        losses, seconds = (pd.DataFrame(records).T.map(lambda pair: pair[k]) for k in (0, 1))  # noqa: B023
        ratios = losses.rdiv(losses["ours"], axis=0).drop(columns="ours")
        header("Our pinball loss over that of", *ratios)
        for name, values in [*ratios.iterrows(), ("Mean", ratios.mean())]:
            row(name, *(f"{value:.3f}" for value in values))
        print("\nMean seconds:", seconds.mean().round(1).to_dict())


def _beside_peers(name, table, n_rows, options, peers=PEERS):
    rows, case = data.split_rows(*table, n_rows, options.seed), f"{name}, {n_rows}, {options.seed}"
    found = {p: kept(f"{case}, {p}", score, PEERS[p], *rows, SEVEN) for p in peers}
    found = {"Ours": score(ours, *rows, SEVEN), **found}
    header("Pinball loss (seconds)", *found)
    row(f"{name}, {n_rows:,} rows", *(f"{loss:.4g} ({time:.0f})" for loss, time in found.values()))


def large(options):
    _beside_peers("CASP", data.casp(options.data), 40_000, options)
    _beside_peers("Flights", data.flights(), 30_000, options)


def larger(options):
    peers = "LightGBM", "quantile-forest"  # CatBoost would take longer than all the rest
    _beside_peers("Flights", data.flights(), 300_000, options, peers)


def million(options):
    X, y = data.friedman(1_005_000, 20, np.random.default_rng(options.seed))
    training, test = data.split_rows(X, y, 1_000_000, 0)
    del X, y
    loss, seconds = score(ours, training, test, SEVEN)
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    best = pinball(data.friedman_quantiles(test.X.to_numpy(), SEVEN), test.y, SEVEN)
    header("A million rows of 20 inputs: seconds", "Peak GB", "Pinball loss over the truth's")
    row(
        round(seconds),
        f"{peak / (1e9 if sys.platform == 'darwin' else 1e6):.1f}",
        f"{loss / best:.3f}",
    )


def targets(options):
    header("Several targets", "Data", "Draws")
    rng = np.random.default_rng(options.seed)
    X, Y = data.flights(["dep_delay", "arr_delay"])
    for seed in range(options.seed, options.seed + 3):
        training, test = data.split_rows(X, Y, 5000, seed)
        draws = fit(training).sample(test.X, 20, random_state=0).reshape(-1, 2)
        # A few long delays sway the correlation of 5,000 rows by 0.02, so the whole table is used.
        row("Flights' delays", *(f"{np.corrcoef(each.T)[0, 1]:.3f}" for each in (Y, draws)))
    X, noise = rng.normal(size=(3000, 4)), rng.normal(size=(3000, 5))
    switching = np.c_[noise[:, 0], 0.95 * np.sign(X[:, 0]) * noise[:, 0] + 0.312 * noise[:, 1]]
    counts = np.floor(np.exp((noise[:, :2] + 2 * noise[:, [2]]) / 3))
    for name, Y in {"Switching": switching, "Counts": counts}.items():
        model = ReducedDensity(random_state=0).fit(X[:1000], Y[:1000])
        for side, rows in (("x > 0", X[1000:, 0] > 0), ("x < 0", X[1000:, 0] < 0)):
            both = Y[1000:][rows], model.sample(X[1000:][rows], 4, random_state=0).reshape(-1, 2)
            row(f"{name}, {side}", *(f"{np.corrcoef(each.T)[0, 1]:.2f}" for each in both))
    print("\nPinball loss of each target over that of its own model")
    print("Flights' delays:", _over_own_models(training, test))
    X, Y = data.casp(options.data)
    X, Y = X.iloc[:, :5], np.c_[Y, X.iloc[:, 5:]]
    training, test = data.split_rows(X, Y, 1000, options.seed, 2000)
    print("Five of CASP's columns:", _over_own_models(training, test))


def _over_own_models(training, test):
    together, ratios = fit(training).quantile(test.X, SEVEN), []
    for k, y in enumerate(test.y.T):
        alone = ours(training._replace(y=training.y[:, k]), test, SEVEN)
        ratios.append(pinball(together[..., k], y, SEVEN) / pinball(alone, y, SEVEN))
    return np.round(ratios, 3)


def directions(options):
    header("Sine of the largest angle", "OPG", "`SCEReducer`", "Right dimension", "SCE was kept")
    for name in data.INDEX_MODELS:
        found = []
        for seed in range(options.seed, options.seed + 30):
            X, y, truth = data.index_model(name, np.random.default_rng(seed))
            given, free = (SCEReducer(d, random_state=0).fit(X, y) for d in (len(truth), "auto"))
            bases = opg(X, y, len(truth)), given.components_
            errors = [np.sin(subspace_angles(W.T, truth.T).max()) for W in bases]
            moved = given.stopped_because_ != "no gain on its start"
            found.append([*errors, free.dimension_ == len(truth), moved])
        row(name, *(f"{value:.3f}" for value in np.mean(found, axis=0)))


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    with threadpool_limits(1):
        parts = repeats, gaps, series, tables, large, larger, million, targets, directions
        run_parts(__doc__, *parts)
