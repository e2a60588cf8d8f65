"""The peers of benchmarks/density.py. Each returns quantiles, as test rows × levels.

The boosters choose their length on a fifth of the training rows: whole groups or the latest, if
the table has any. They are then fitted to all rows. The forest chooses its leaf size there.
"""

import numpy as np
import pandas as pd
from scipy.stats import rankdata


def pinball(quantiles, y, levels):
    errors = y[:, None] - quantiles
    return float(np.maximum(levels * errors, (levels - 1) * errors).mean())


def _held(training):
    if "times" in training.splitting:
        return rankdata(training.splitting["times"]) > 0.8 * len(training.y)
    units = training.splitting.get("groups", np.arange(len(training.y)))
    return pd.factorize(units)[0] % 5 == 0


def _tables(training, test, convert):
    """Return both tables, with the text converted alike."""
    X = pd.concat([training.X, test.X], ignore_index=True)
    X.columns = [f"x{k}" for k in range(X.shape[1])]
    text = list(X.select_dtypes(exclude="number"))
    X = convert(X.assign(**{name: X[name].astype(object).map(str) for name in text}), text)
    return X[: len(training.y)], X[len(training.y) :], text


def lightgbm(training, test, levels):
    import lightgbm

    X, new, _ = _tables(training, test, lambda X, text: X.astype(dict.fromkeys(text, "category")))
    y, held, large = training.y, _held(training), len(X) > 5000
    common = {"objective": "quantile", "learning_rate": 0.1 if large else 0.05, "verbose": -1}
    common |= {"num_leaves": 63 if large else 15, "num_threads": 1}
    trial = lightgbm.train(
        common | {"alpha": 0.5, "early_stopping_round": 30},
        lightgbm.Dataset(X[~held], y[~held]),
        500,
        [lightgbm.Dataset(X[held], y[held])],
    )
    rounds = max(trial.best_iteration, 20)
    models = [lightgbm.train(common | {"alpha": a}, lightgbm.Dataset(X, y), rounds) for a in levels]
    return np.sort(np.column_stack([model.predict(new) for model in models]))


def catboost(training, test, levels):
    from catboost import CatBoostRegressor

    X, new, text = _tables(training, test, lambda X, text: X)
    y, held = training.y, _held(training)
    common = {"loss_function": f"MultiQuantile:alpha={','.join(map(str, levels))}"}
    common |= {"learning_rate": 0.15, "thread_count": 1, "cat_features": text, "verbose": False}
    common |= {"allow_writing_files": False, "border_count": 254 if len(X) > 5000 else 32}
    common |= {"max_ctr_complexity": 1}  # combinations of categories cost minutes
    trial = CatBoostRegressor(300, early_stopping_rounds=20, **common)
    trial.fit(X[~held], y[~held], eval_set=(X[held], y[held]))
    return np.sort(CatBoostRegressor(max(trial.tree_count_, 20), **common).fit(X, y).predict(new))


def quantile_forest(training, test, levels):
    from quantile_forest import RandomForestQuantileRegressor

    def codes(X, text):
        X = X.assign(**{name: pd.factorize(X[name], sort=True)[0] for name in text})
        return X.fillna(X.median()).to_numpy(float)

    def forecast(n_trees, leaf, X, y, new):
        forest = RandomForestQuantileRegressor(
            n_trees, min_samples_leaf=leaf, max_features=0.5, random_state=0
        )
        return forest.fit(X, y).predict(new, quantiles=list(levels))

    (X, new, _), y, held = _tables(training, test, codes), training.y, _held(training)
    kept, held = np.flatnonzero(~held)[:10_000], np.flatnonzero(held)[:2000]
    leaf = min(
        (1, 5, 15),
        key=lambda leaf: pinball(forecast(40, leaf, X[kept], y[kept], X[held]), y[held], levels),
    )
    return forecast(100, leaf, X, y, new)


PEERS = {"LightGBM": lightgbm, "CatBoost": catboost, "quantile-forest": quantile_forest}


def opg(X, y, dimension):
    """Xia's (2007) refined outer product of gradients, on three cosines of the ranks of y.

    It starts from Li and Wang's (2007) directional regression. The inputs must be white.
    """
    (n, p), X, ranks = X.shape, X - X.mean(axis=0), (rankdata(y) - 0.5) / len(y)
    slices = [X[(ranks * 5).astype(int) == k] for k in range(5)]
    squares = [part.T @ part / len(part) - X.T @ X / n for part in slices]
    means = np.mean([np.outer(part.mean(axis=0), part.mean(axis=0)) for part in slices], axis=0)
    start = np.mean([m @ m for m in squares], axis=0) + means @ means + np.trace(means) * means
    basis = np.linalg.eigh(start)[1][:, -dimension:]
    targets = np.cos(np.pi * ranks[:, None] * [1, 2, 3])
    width = 2.34 * n ** (-1 / (max(dimension, 3) + 6)) / 2
    design = np.dstack([np.ones((n, n)), X - X[:, None]])
    for _ in range(10):
        weights = np.exp(-np.sum((design[..., 1:] @ basis) ** 2, axis=2) / (2 * width**2))
        weighted = (design * weights[..., None]).mT
        slopes = np.linalg.solve(weighted @ design + 0.1 * np.eye(p + 1), weighted @ targets)[:, 1:]
        slopes *= (weights.sum(axis=1) > p)[:, None, None]
        basis = np.linalg.eigh(np.einsum("ipk,iqk->pq", slopes, slopes))[1][:, -dimension:]
    return basis.T
