"""The steps from a checked log to the parts and the report that make up a controller."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np

from statecodes.base import Progress, silent
from statecodes.control.candidates.clone import Clone
from statecodes.control.candidates.linear import linear_designs
from statecodes.control.candidates.mapped import Mapped
from statecodes.control.candidates.predictive import Predictive
from statecodes.control.cells import diagnosis
from statecodes.control.cells.cover import step_axes
from statecodes.control.cells.regions import find_regions
from statecodes.control.cells.solving import solve_cells
from statecodes.control.dynamics import Dynamics, Limits, with_whole_window
from statecodes.control.frame import Candidate, Frame
from statecodes.control.history.state import find_state, for_planning
from statecodes.control.judge import verdict as judging
from statecodes.control.judge.ground import Ground
from statecodes.control.judge.logger import find_habits
from statecodes.control.judge.replay import Judge
from statecodes.control.log import CheckedLog, Log
from statecodes.control.parts import Parts, Replay
from statecodes.control.reporting import about_log, about_state, replay_of, state_notes
from statecodes.control.walls import Walls, find_walls
from statecodes.control.warning_rules import glitches, report_warnings

MIN_JUDGED = 150  # steps with their whole history, in each judge's episodes
_STAGES = ("State", "Map", "Candidates", "Choice", "Verdict")


def learn(
    checked: CheckedLog,
    names: list[str] | None,
    discount: float,
    reduce: bool,
    rng: np.random.Generator,
    progress: Progress = silent,
) -> tuple[Parts, dict[str, Any], dict[str, Candidate]]:
    """Return the controller's parts, its report, and the best candidate of each kind."""

    def begin(stage: str) -> None:
        progress(stage, _STAGES.index(stage), len(_STAGES))

    # Streams of their own keep a later step the same, whatever an earlier one drew.
    searching, mapping, clustering, trying = map(np.random.default_rng, rng.integers(2**32, size=4))
    begin("State")
    state = find_state(checked.log, reduce, searching)
    log, states = state.log, for_planning(state.log, state.history)
    W = step_axes(states.projected(state.W, state.origin)) @ state.W
    W *= np.sign(W[np.arange(len(W)), np.abs(W).argmax(axis=1)])[:, None]

    begin("Map")
    points = states.projected(W, state.origin)
    # Where a speed is missing, the action sets no move that a wall could cut short.
    walls = Walls.none(len(W)) if len(state.history.hidden) else find_walls(points, mapping)
    solved = solve_cells(points, checked.choice_codes, walls, discount, mapping)
    cells = solved.lookahead.cells
    regions = find_regions(points, cells, clustering)
    coverage, radius = diagnosis.coverage(points, cells)
    frame = Frame(state.history, checked.actions, W, state.origin, solved.lookahead)
    acting, rivals, judged, replay = _contest(
        frame, log, checked.choice_codes, discount, trying, begin
    )

    report = {
        **about_log(checked, log, names),
        "discount": discount,
        "reduced": bool(reduce),
        **about_state(state, checked.log, names),
        "cells": len(cells),
        "hold": solved.hold,
        "regions": int(regions.labels.max() + 1),
        "prediction": diagnosis.prediction(solved.model),
        "coverage": coverage,
        "controller": acting.name,
        "needs_history": acting.remembers(frame),
        **judged,
    }
    report["notes"] = checked.notes + state_notes(report)
    doubts = glitches(checked.log.before, names) + report_warnings(report)
    report["warnings"] = checked.warnings + doubts
    progress(_STAGES[-1], len(_STAGES), len(_STAGES))
    radius *= 3 if acting.name == "linear" else 1  # its gain was shown in a model that extrapolates
    return Parts(frame, acting, *regions, radius, replay), report, rivals | {acting.name: acting}


def _contest(
    frame: Frame,
    log: Log,
    codes: np.ndarray,
    discount: float,
    rng: np.random.Generator,
    begin: Callable[[str], None],
) -> tuple[Candidate, dict[str, Candidate], dict[str, Any], Replay]:
    """Return the candidate that is to act, what the judges found, and some of their runs."""
    begin("Candidates")
    judged: dict[str, Any]
    parts = judging.deal(log)
    fitting, choosing, testing = (log.take(np.flatnonzero(parts == part)) for part in range(3))
    if not all(_can_judge(frame, each) for each in (fitting, choosing, testing)):
        judged = {"verdict": "unproven", "reason": "few_steps", "candidates": {}, "estimate": None}
        return _unjudged_clone(frame, log, rng), {}, judged, Replay.none()

    habits = find_habits(log, frame.history)
    points = for_planning(fitting, frame.history).projected(frame.W, frame.origin)
    solved = solve_cells(points, codes, frame.lookahead.walls, discount, rng)
    half = replace(frame, lookahead=solved.lookahead)
    plain, full = (Clone.fit(half, fitting, own, habits.reacts, rng) for own in (False, True))
    stand_in, limits = replace(full, dithers=True), Limits.of(fitting)
    rows = with_whole_window(half, fitting, 10_000)
    model = Dynamics.fit(half, fitting, rows, limits, (32, 32), rng)
    candidates: list[Candidate] = [plain, full, stand_in, Mapped.fit(half, fitting, rng)]
    # A judge that is fooled would favour the poorer copy, and the clone is what then acts.
    follows_rule = habits.reacts and frame.actions.is_continuous
    if follows_rule and plain.error(half, choosing) >= 1.05 * full.error(half, choosing):
        candidates.remove(plain)
    candidates += [
        *linear_designs(half, fitting, discount),
        Predictive(plain, model, limits, discount),
    ]

    begin("Choice")
    ground, weights = Ground(frame, log), judging.step_weights(log, discount)
    order, judge = judging.preference(log, habits), Judge(half, choosing, log, ground, rng)
    choice = judging.choose(judge, candidates, stand_in, order, weights)
    begin("Verdict")
    verdict = judging.decide(
        Judge(half, testing, log, ground, rng), choice, stand_in, habits, weights
    )
    judged = {
        "verdict": verdict.word,
        "reason": verdict.reason,
        "candidates": choice.table,
        "chosen": choice.best.name,
        "gain": {"mean": verdict.gain.mean, "standard_error": verdict.gain.error},
        "logger": {
            "reaction": habits.reaction,
            "novelty": habits.novelty,
            "doubt": float(habits.doubt.disturbance) if habits.doubt else 0.0,
        },
        "estimate": judging.estimate(verdict.runs, weights, discount),
    }
    acting = verdict.acting
    if isinstance(acting, Clone) and verdict.word != "better":
        again = Clone.fit(frame, log, acting.has_window, habits.reacts, rng)
        acting = replace(again, dithers=acting.dithers)
    return acting, choice.kinds, judged, replay_of(verdict.runs, frame.history, log)


def _unjudged_clone(frame: Frame, log: Log, rng: np.random.Generator) -> Clone:
    """The likeliest of a logger's random choices would be one action for ever, so draw them too."""
    clone = Clone.fit(frame, log, False, True, rng)
    if frame.actions.is_continuous:
        return clone
    spread = frame.actions.indicators(log.levels).var(axis=0).sum()
    return replace(clone, dithers=bool(clone.noises.var(axis=0).sum() > 0.8 * spread))


def _can_judge(frame: Frame, log: Log) -> bool:
    if not len(log) or log.episodes[-1] < 4:
        return False
    rows = log.with_history(frame.history.delay + frame.history.lags)
    return (~log.terminated[rows]).sum() >= MIN_JUDGED and 0 < log.held_out[rows].mean() < 0.8
