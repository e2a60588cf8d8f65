"""Verdicts on the paper's claim that each clustering suits its own task."""

from typing import Any

from statecodes.papers.planning.results import (
    BASELINES,
    LONGEST_RATIO,
    MODEL_OF_TASK,
    MODELS,
    TITLES,
    Results,
    by_space,
    cost_measure,
    overall,
)
from statecodes.papers.verdict import CONTROL_OF, Claim, Verdict

_SUITS_SHARE = 0.66


def claim_name(model: str) -> str:
    return f"planning {model}"


def judge_planning(results: Results, published: dict[str, Any]) -> list[Claim]:
    """`published` is the content of data/published/planning.yaml."""
    return [_judge(results, task, model, published) for task, model in MODEL_OF_TASK.items()]


def _verdict(results: Results, task: str, method: str, model: str) -> tuple[Verdict, int, int]:
    """Judge `method` in the place of `model`. Also count the spaces that it helps on, and suits."""
    own = by_space(results, task, method, "speedup")
    helped = [space for space, speedup in _counted(results, task, method).items() if speedup > 1]
    rivals = (rival for rival in MODELS if rival != model)
    beaten = {space for rival in rivals for space in _wins(results, task, rival, method)}
    suited = [space for space in helped if space not in beaten]

    verdict: Verdict
    if not own:
        verdict = "not measured"
    elif len(suited) >= _SUITS_SHARE * len(own):
        verdict = "reproduced"
    else:
        verdict = "partly" if 2 * len(helped) > len(own) else "not reproduced"
    return verdict, len(helped), len(suited)


def _judge(results: Results, task: str, model: str, published: dict[str, Any]) -> Claim:
    own = by_space(results, task, model, "speedup")
    verdict, helped, suited = _verdict(results, task, model, model)
    null, null_helped, null_suited = _verdict(results, task, "random", model)
    measured = (
        f"Helps on {helped} of {len(own)} spaces, and is also the best of the five models on "
        f"{suited}. {_comparison(results, task, model)}"
        if own
        else "No space was selected."
    )
    helps = (
        "its mean cover time is below that of a walk without options"
        if task == "explore"
        else "it expands fewer states than breadth-first search, with routes on average at most "
        f"{LONGEST_RATIO:g} times the shortest"
    )
    rule = (
        f"On the {task} task, {model} helps on a space if {helps}. Reproduced if it helps and no "
        f"other model costs less on at least {_SUITS_SHARE:.0%} of the spaces; partly if it helps "
        "on more than half. Every model may use any planner that answers the task, with or without "
        "its own values."
    )
    return Claim(
        claim_name(model),
        published["claims"][model],
        measured,
        verdict,
        rule,
        control=CONTROL_OF[null],
        control_result=f"Random clusters help on {null_helped}, and are the best on {null_suited}.",
    )


def _counted(results: Results, task: str, method: str) -> dict[str, float]:
    """Return the speed-up on each space where the routes are short enough."""
    length = by_space(results, task, method, "length_ratio")
    speedups = by_space(results, task, method, "speedup").items()
    return {space: value for space, value in speedups if length.get(space, 1) <= LONGEST_RATIO}


def _wins(results: Results, task: str, rival: str, model: str) -> list[str]:
    own = by_space(results, task, model, "speedup")
    counted = _counted(results, task, rival)
    return [space for space in own if space in counted and counted[space] > own[space]]


def _comparison(results: Results, task: str, model: str) -> str:
    cost = "Cover time" if cost_measure(task) == "cover_time" else "Search"
    text = f"{cost} is cut by a factor of {overall(results, task, model, 'speedup'):.2f}"
    if by_hops := overall(results, task, model, "speedup_by_hops"):
        text += f" ({by_hops:.2f} by {task} without the model's order of clusters)"
    if ratio := overall(results, task, model, "length_ratio"):
        text += f", with routes {ratio - 1:.1%} longer than the shortest"
    text += "."
    for kind, rivals in (("other model", MODELS), ("baseline", BASELINES)):
        losses = [
            f"{TITLES[rival]} on {len(wins)} of {len(by_space(results, task, rival, 'speedup'))}"
            for rival in rivals
            if (wins := _wins(results, task, rival, model))
        ]
        text += f" It loses to {', '.join(losses) or f'no {kind}'}."
    if charged := by_space(results, task, model, "speedup_with_build"):
        repaid = sum(speedup > 1 for speedup in charged.values())
        text += (
            " With its build shared among all the queries that it can serve, it saves work on "
            f"{repaid} of {len(charged)}."
        )
    return text
