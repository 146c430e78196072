"""Say in the pool's channel names what a dimension responds to."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import combinations

import numpy as np

from learning.arrays import Floats
from learning.encoders.fast.signal import Signal
from learning.encoders.fast.terms import Term

SUMMARY_WORDS = {
    "mean": "mean",
    "total": "total",
    "min": "least",
    "max": "greatest",
    "first": "initial",
    "middle": "midway",
    "last": "final",
    "spread": "variation in",
}
RATE_WORDS = ("", "speed", "acceleration")
MOST_NAMED = 3
NEGLIGIBLE = 0.15  # of the strongest ingredient


@dataclass(frozen=True)
class Ingredient:
    term: Term
    weights: Floats  # (outputs,)
    spreads: Floats  # (outputs,)

    @property
    def strength(self) -> float:
        return float(np.linalg.norm(self.weights * self.spreads))


def describe_dimension(ingredients: Sequence[Ingredient], names: Sequence[str], spreads: Floats) -> str:
    """The strongest ingredients, each after its signed size in the embedding's units."""
    ranked = sorted(ingredients, key=lambda ingredient: -ingredient.strength)[:MOST_NAMED]
    named = [each for each in ranked if each.strength > NEGLIGIBLE * ranked[0].strength]
    return "; ".join(_phrase(each, names, spreads) for each in named) or "unused"


def _phrase(ingredient: Ingredient, names: Sequence[str], spreads: Floats) -> str:
    term, signal = ingredient.term, ingredient.term.signal
    summary = SUMMARY_WORDS[term.summary]
    size = f"{ingredient.weights[0] * ingredient.spreads[0]:+.2g}"
    if not signal.matrix.any():
        return f"{size} × duration"
    if term.reading == "wave":
        return f"a curved function of {_chief(signal, np.linalg.norm(signal.matrix, axis=0), names, spreads)}"
    if term.reading == "value" and term.outputs > 1:
        return f"a mix of {summary} {_chief(signal, ingredient.weights @ signal.matrix, names, spreads)}"
    subject = _subject(term, names, spreads)
    if term.profile == "square":
        subject = f"squared {subject}"
    elif term.profile != "plain":
        subject = f"closeness in {subject}" if term.reading == "length" else f"lowness of {subject}"
    return f"{size} × {summary} {subject}"


def _subject(term: Term, names: Sequence[str], spreads: Floats) -> str:
    signal = term.signal
    labels, rate = [names[channel] for channel in signal.channels], RATE_WORDS[signal.order]
    if pairs := _subtracted(signal.matrix):
        one, other = (_point([labels[index] for index in side]) for side in zip(*pairs, strict=True))
    elif len(labels) == len(signal.offset):
        place = np.linalg.lstsq(signal.matrix, -signal.offset)[0] + 0.0  # adding zero turns -0 into 0
        one, other = _point(labels), _point([f"{value:.3g}" for value in place])
    else:
        mix = f"mix of {_chief(signal, np.linalg.norm(signal.matrix, axis=0), names, spreads)}"
        return f"{rate or 'size'} of a {mix}" if rate or term.reading == "length" else mix
    if term.reading == "direction":
        axis = labels[int(np.abs(signal.matrix[0]).argmax())]
        return f"heading of {one} along {axis}" if rate else f"direction from {other} to {one} along {axis}"
    if rate:
        return f"{rate if term.reading == 'length' else 'rate of change'} of {one}"
    return one if term.reading == "value" else f"distance between {one} and {other}"


def _subtracted(matrix: Floats) -> list[tuple[int, int]]:
    """The pairs of columns that are each other's negatives, if all columns pair up so."""
    if matrix.shape[1] != 2 * len(matrix):
        return []
    pairs = [
        (one, other)
        for one, other in combinations(range(matrix.shape[1]), 2)
        if np.allclose(matrix[:, one], -matrix[:, other])
    ]
    return pairs if len(pairs) == len(matrix) else []


def _point(labels: Sequence[str]) -> str:
    return labels[0] if len(labels) == 1 else f"({', '.join(labels)})"


def _chief(signal: Signal, coefficients: Floats, names: Sequence[str], spreads: Floats) -> str:
    """The channels that move a signal most."""
    order = np.argsort(-np.abs(coefficients) * spreads[signal.channels], kind="stable")
    chief = ", ".join(names[channel] for channel in signal.channels[order[:MOST_NAMED]])
    return chief if len(order) <= MOST_NAMED else f"{chief} and {len(order) - MOST_NAMED} more"
