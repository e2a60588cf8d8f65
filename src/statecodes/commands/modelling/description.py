"""A fit's summary in words."""

from typing import Any

_SHOWN_SHARE = 0.98  # of a direction's squared length
_SHOWN_WEIGHTS = 6


def describe_fit(summary: dict[str, Any]) -> list[str]:
    lines = [f"Note: {note}" for note in summary["notes"]]
    lines += [
        f"Modelled {', '.join(summary['targets'])} on {summary['rows']} rows.",
        *(f"Took {name} to be {support}." for name, support in summary["support"].items()),
        f"Held out {summary['held_out_rows']} rows: {summary['held_out_as']}.",
        "Squared loss on those rows (lower is better):",
        f"  this model           {summary['held_out_loss']:.4g}",
        f"  ignoring the inputs  {summary['baseline_loss']:.4g}",
    ]
    lines += [
        f"{name}: the mean is off by {summary['rmse'][name]:.3g} (RMS), "
        f"and the 90% interval holds {summary['coverage'][name]:.0%} of held-out rows."
        for name in summary["targets"]
    ]
    lines.append(
        f"The best single subspace has dimension {summary['dimension']} of "
        f"{summary['encoded_inputs']}. Its directions, with their shares of the effect, "
        "as weights on standardised inputs:"
    )
    lines += [
        f"  {number} ({summary['direction_shares'][number - 1]:.0%}): {_main_terms(weights)}"
        for number, weights in enumerate(summary["directions"], start=1)
    ]
    lines.append(
        f"These directions explain {summary['directions_explain']:.0%} of the variance of the "
        f"model's means. Found from two halves of the rows, they agree by "
        f"{summary['directions_stability']:.0%}."
    )
    lines.append(
        f"The stored model holds the inputs of about {summary['training_rows_held']} training "
        "rows. Share it only where you would share them."
    )
    shares = ", ".join(f"{part} ({share:.0%})" for part, share in summary["mixture"].items())
    lines.append(f"The model averages these densities: {shares}.")
    return lines + [f"Warning: {warning}" for warning in summary["warnings"]]


def _main_terms(weights: dict[str, float]) -> str:
    terms: list[str] = []
    share = 0.0
    for name, weight in weights.items():
        if share >= _SHOWN_SHARE:
            break
        if len(terms) == _SHOWN_WEIGHTS:
            return "  ".join([*terms, "..."])
        terms.append(f"{weight:+.2f} {name}")
        share += weight**2
    return "  ".join(terms)
