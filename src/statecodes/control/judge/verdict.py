"""Choosing a candidate on some held-out episodes, and testing that choice on others."""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np
from scipy.special import stdtrit

from statecodes.control.candidates.clone import Clone
from statecodes.control.frame import Candidate
from statecodes.control.judge.logger import Habits
from statecodes.control.judge.replay import Judge, Runs
from statecodes.control.log import Log

ORDER = ("clone", "linear", "cells", "mpc")  # from the simplest
FITTING, CHOOSING, TESTING = range(3)
_N_SCREENED, _N_CHOOSING, _N_TESTING = 8, 32, 48  # starts
_LEVEL = 0.1  # of the logger's return, by which a level clone may fall short
_LEAST_NOVELTY = 1e-4
_N_FINALISTS = 2  # of the linear designs with a memory, and of those without


def deal(log: Log) -> np.ndarray:
    """Give each step's episode to the fit, the choice or the test. Rare events are dealt evenly."""
    has_events = np.bincount(log.episodes, log.events) > 0
    turns = np.argsort(np.argsort(~has_events, kind="stable"))
    return np.array([FITTING, TESTING, FITTING, CHOOSING])[turns % 4][log.episodes]


def step_weights(log: Log, discount: float) -> np.ndarray:
    """Return the weight of each step of a judged run, which lasts as long as the logged ones.

    Short episodes are prolonged, and so are those that can end, since a slow drift may end them.
    A prize that is all of the reward loses half its worth over the run, so that haste counts.
    """
    length = np.inf if log.terminated.any() else np.quantile(np.bincount(log.episodes), 0.9)
    horizon = int(
        np.clip(np.clip(length, 2 / (1 - discount), 5 / (1 - discount)).round(), 20, 1_000)
    )
    is_prize = not log.rewards[~log.events].any()
    return 1 - is_prize * np.arange(horizon) / (2 * horizon)


class Gain(NamedTuple):
    mean: float
    error: float
    n_episodes: int

    @classmethod
    def of(cls, differences: np.ndarray, episodes: np.ndarray) -> Gain:
        """Starts in one episode share its disturbances, so the error is taken between episodes."""
        groups, mean = np.unique(episodes, return_inverse=True)[1], differences.mean()
        sums = np.bincount(groups, differences - mean) / len(differences)
        error = np.sqrt(np.sum(sums**2) * len(sums) / max(len(sums) - 1, 1))
        return cls(float(mean), float(error), len(sums))

    @property
    def least(self) -> float:
        """The lower end of a 95% interval."""
        return self.mean - float(stdtrit(max(self.n_episodes - 1, 1), 0.975)) * self.error


@dataclass(frozen=True, eq=False)
class Choice:
    best: Candidate
    gain: Gain
    kinds: dict[str, Candidate]  # the best of each
    table: dict[str, dict[str, float]]  # of the logger, and of those


class _Scores:
    """The returns of the logger and the candidates, on as many of some starts as each was given."""

    def __init__(self, judge: Judge, stand_in: Clone, weights: np.ndarray) -> None:
        self._judge, self._stand_in, self._weights = judge, stand_in, weights
        self.returns: dict[Candidate | None, np.ndarray] = {}  # the logger's are under None
        self.losses: dict[Candidate | None, np.ndarray] = {}
        self._episodes = np.zeros(0, dtype=int)

    def add(self, candidates: list[Candidate], starts: np.ndarray) -> None:
        policies = [each.start(self._judge.frame) for each in (self._stand_in, *candidates)]
        runs = self._judge.run(policies, starts, len(self._weights))
        self._episodes = np.append(self._episodes, runs.episodes)
        for each, rewards, lost in zip(
            [None, *candidates], runs.rewards, runs.is_lost, strict=True
        ):
            self.returns[each] = np.append(self.returns.get(each, []), rewards @ self._weights)
            self.losses[each] = np.append(self.losses.get(each, []), lost[:, -1])

    def mean(self, candidate: Candidate | None) -> float:
        return float(self.returns[candidate].mean())

    def gain(self, candidate: Candidate, over: Candidate | None = None) -> Gain:
        n = min(len(self.returns[candidate]), len(self.returns[over]))
        return Gain.of(self.returns[candidate][:n] - self.returns[over][:n], self._episodes[:n])


def preference(log: Log, habits: Habits) -> tuple[str, ...]:
    """Return the kinds of candidate in the order in which they win a tie.

    The clone of a logger that does not react does well only by luck. Where such a log has endings,
    a simple rule may suit the few starts that are tried, whereas the cells plan for every start.
    """
    if habits.reacts:
        return ORDER
    return (*(("cells", "linear") if log.terminated.any() else ("linear", "cells")), "mpc", "clone")


def choose(
    judge: Judge,
    candidates: list[Candidate],
    stand_in: Clone,
    order: tuple[str, ...],
    weights: np.ndarray,
) -> Choice:
    """Screen all on a few starts, try the promising on more, and break ties by the `order`."""
    frame, scores = judge.frame, _Scores(judge, stand_in, weights)
    candidates = sorted(candidates, key=lambda x: (x.remembers(frame), order.index(x.name)))
    starts = judge.starts(_N_CHOOSING if len(weights) <= 300 else _N_CHOOSING * 3 // 4)
    scores.add(candidates, starts[:_N_SCREENED])
    ranked = sorted(candidates, key=scores.mean, reverse=True)

    def is_promising(each: Candidate) -> bool:
        peers = [
            x for x in ranked if x.name == each.name and x.remembers(frame) == each.remembers(frame)
        ]
        gap, lead = scores.gain(ranked[0], each), abs(scores.gain(ranked[0]).mean)
        is_near = gap.mean <= 2 * gap.error + 0.05 * lead
        return each.name == "clone" or (is_near and each in peers[:_N_FINALISTS])

    finalists = list(filter(is_promising, candidates))
    if len(starts) > _N_SCREENED:
        scores.add(finalists, starts[_N_SCREENED:])

    def simplest(some: list[Candidate], are_clones: bool = False) -> Candidate:
        top = max(some, key=scores.mean)

        def is_near(each: Candidate) -> bool:
            gap = scores.gain(top, each)
            # Without a memory, a controller also serves programs that call `act` row by row.
            forgets = top.remembers(frame) and not each.remembers(frame)
            slack = max(gap.error, (0.03 if forgets else 0.01) * abs(scores.mean(top)))
            return gap.mean <= (
                slack if are_clones else min(slack, 0.1 * abs(scores.gain(top).mean))
            )

        return next(filter(is_near, some))

    best, planned = simplest(finalists), [x for x in finalists if x.name != "clone"]
    if best.name == order[-1] == "clone" and planned:  # a lucky one must lead clearly
        rival = simplest(planned)
        best = best if scores.gain(best, rival).least > 0 else rival
    kinds: dict[str, Candidate] = {}
    for name in ORDER:
        own = [x for x in finalists if x.name == name] or [x for x in ranked if x.name == name]
        kinds |= {name: simplest(own, name == "clone")} if own else {}
    kinds[best.name] = kinds["clone"] if best.name == "clone" else best
    table = {"logger": {"return": scores.mean(None), "starts": len(starts)}} | {
        name: {
            "return": scores.mean(each),
            "starts": len(scores.returns[each]),
            "gain": scores.gain(each).mean,
            "gain_error": scores.gain(each).error,
            "outside": float(scores.losses[each].mean()),
        }
        for name, each in kinds.items()
    }
    return Choice(kinds[best.name], scores.gain(kinds[best.name]), kinds, table)


@dataclass(frozen=True, eq=False)
class Verdict:
    word: str  # better, level or unproven
    reason: str  # a key of `warning_rules.REASONS`
    acting: Candidate
    runs: Runs  # of the logger, and of the candidate that acts
    gain: Gain  # of the chosen candidate, even if it may not act


def decide(
    judge: Judge, choice: Choice, stand_in: Clone, habits: Habits, weights: np.ndarray
) -> Verdict:
    """Let the choice act only if it beats the logger, and the log is of a kind to show that."""
    frame, rivals = judge.frame, list(dict.fromkeys([choice.kinds["clone"], choice.best]))
    steady, clone, best = frame.actions.allowed(frame.history.rest[None]), 1, len(rivals)

    def gain(index: int, over: int = 0) -> Gain:
        return Gain.of((runs.rewards[index] - runs.rewards[over]) @ weights, runs.episodes)

    def logged_gain(runs: Runs, index: int) -> float:
        """The stand-in may be a poor copy, so count only where the logger itself ran."""
        return float(np.mean((runs.rewards[index] - runs.rewards[0]) * runs.is_logged @ weights))

    count = _N_TESTING // (2 if choice.best.name == "mpc" else 1)  # its runs cost the most by far
    for starts in map(judge.starts, (count, 4 * count)):
        policies = [each.start(frame) for each in (stand_in, *rivals)]
        runs = judge.run(policies + [lambda _: steady] * habits.reacts, starts, len(weights))
        # A gain that was clear in the choice, and is not yet here, gets one look at more episodes.
        is_open = (
            choice.gain.least > 0 and abs(gain(best).mean) <= gain(best).mean - gain(best).least
        )
        if not is_open or gain(best).n_episodes > judge.log.episodes[-1]:
            break

    logger = float(np.mean(runs.rewards[0] @ weights))
    shortfall = judge.limits.usual[1] * weights.sum() - logger
    scale = min(abs(logger), shortfall) if shortfall > 0 else abs(logger)
    is_better = gain(best).least > 0 and gain(best).mean > (0.05 if habits.reacts else 0.02) * scale
    is_better &= not habits.reacts or logged_gain(runs, best) > 0

    def may_be_fooled() -> bool:
        if not habits.reacts or habits.doubt is None:
            return False
        # Reactions that cancel an unseen disturbance look useless, or harmful.
        if max(gain(0, -1).least, gain(clone, -1).least) <= 0.05 * scale:
            return True
        if not is_better or not habits.doubt.disturbance:
            return False
        pair = [each.start(frame) for each in (stand_in, choice.best)]
        return logged_gain(judge.run(pair, starts, len(weights), habits.doubt), 1) <= 0

    if habits.novelty < _LEAST_NOVELTY:
        word, reason = "unproven", "no_variation"
    elif may_be_fooled():
        word, reason = "unproven", "hidden_cause"
    elif is_better:
        word, reason = "better", "gain"
    elif gain(clone).least >= -_LEVEL * abs(logger):
        word, reason = "level", "no_gain"
    else:
        word, reason = "unproven", "poor_clone"
    acting, names = best if word == "better" else clone, ("rewards", "alive", "is_lost", "readings")
    kept = replace(runs, **{name: getattr(runs, name)[[0, acting]] for name in names})
    return Verdict(word, reason, rivals[acting - 1], kept, gain(best))


def estimate(runs: Runs, weights: np.ndarray, discount: float) -> dict[str, Any]:
    """Return what the acting candidate is expected to earn. The run's last quarter goes on."""
    horizon, rewards = len(weights), runs.rewards[1]
    tail = rewards[:, -horizon // 4 :].mean(axis=1) * runs.alive[1, :, -1].round()
    discounts = discount ** np.arange(horizon)
    discounted = rewards @ discounts + tail * discount**horizon / (1 - discount)
    return {
        "discounted_return": float(discounted.mean()),
        "standard_error": Gain.of(discounted, runs.episodes).error,
        "steps": horizon,
        "return": float(np.mean(rewards @ weights)),
        "logger_return": float(np.mean(runs.rewards[0] @ weights)),
        "terminated": float(1 - runs.alive[1, :, -1].mean()),
        "outside": float(runs.is_lost[1, :, -1].mean()),
    }
