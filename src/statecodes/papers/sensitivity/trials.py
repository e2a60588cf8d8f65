"""One experiment of the geCRP paper under one reading, at each setting of a sweep."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from statecodes.papers.gecrp.experiments import Experiment
from statecodes.papers.gecrp.partition_checks import Task
from statecodes.papers.gecrp.verdicts import score


def try_settings(
    experiment: Experiment,
    log_weight: np.ndarray,
    published: Mapping[str, Any],
    task: Task,
    lambdas: Sequence[float],
    alphas: Sequence[float],
    repeats: int,
    chains: int,
) -> Iterator[dict[str, Any]]:
    """Yield a row for the configured and printed set-ups, and for each step of the sweeps.

    The sweep of λ has the printed kernel, and that of α the configured kernel and λ.
    """
    setup = published["setup"]
    printed = replace(experiment, scheme=setup["scheme"], alpha=setup["alpha"])
    trials = [("configured", experiment)]
    if setup["lambda"]:
        trials.append(("printed", replace(printed, scale=setup["lambda"])))
    trials += [("sweep of lambda", replace(printed, scale=scale)) for scale in lambdas]
    trials += [("sweep of alpha", replace(experiment, alpha=alpha)) for alpha in alphas]
    embedding = experiment.embed(log_weight)
    for setting, trial in trials:
        outcomes = trial.outcomes(embedding, repeats, chains, "sensitivity")
        result = score(published, outcomes, task)
        yield {
            "experiment": experiment.name,
            "setting": setting,
            "scheme": trial.scheme,
            "alpha": trial.alpha,
            "lambda": trial.scale,
            "clusters": float(np.median([one.n_clusters for one in outcomes])),
            "agreement": round(result.agreement, 4),
            "result": str(result),
            "verdict": result.verdict,
        }
