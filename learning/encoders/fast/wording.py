"""Say in the pool's channel names what a dimension responds to."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from learning.arrays import Floats
from learning.encoders.fast.terms import Signal, Term

SUMMARY_WORDS = {
    "mean": "mean",
    "total": "total",
    "min": "least",
    "max": "greatest",
    "first": "initial",
    "last": "final",
    "spread": "variation in",
}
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
    return ", ".join(_phrase(each, names, spreads) for each in named) or "unused"


def _phrase(ingredient: Ingredient, names: Sequence[str], spreads: Floats) -> str:
    term, signal = ingredient.term, ingredient.term.signal
    summary = SUMMARY_WORDS[term.summary]
    if term.reading == "wave":
        return f"a curved function of {_chief(signal, np.linalg.norm(signal.matrix, axis=0), names, spreads)}"
    if term.reading == "value" and term.outputs > 1:
        return f"a mix of {summary} {_chief(signal, ingredient.weights @ signal.matrix, names, spreads)}"
    subject = _subject(term, names, spreads)
    if term.profile == "square":
        subject = f"squared {subject}"
    elif term.profile != "plain":
        subject = f"closeness ({subject} is small)" if term.reading == "length" else f"lowness of {subject}"
    return f"{ingredient.weights[0] * ingredient.spreads[0]:+.2g} × {summary} {subject}"


def _subject(term: Term, names: Sequence[str], spreads: Floats) -> str:
    signal, rows = term.signal, len(term.signal.offset)
    labels = [names[channel] for channel in signal.channels]
    between = len(labels) == 2 * rows and np.allclose(signal.matrix[:, :rows], -signal.matrix[:, rows:])
    if term.reading == "direction":
        axis = labels[int(np.abs(signal.matrix[0, :rows]).argmax())]
        start = _point(labels[rows:]) if between else "a fixed place"
        if signal.order:
            return f"heading of {_point(labels)} along {axis}"
        return f"direction from {start} to {_point(labels[:rows])} along {axis}"
    if between:
        return f"distance between {_point(labels[:rows])} and {_point(labels[rows:])}"
    what = _point(labels)
    if len(labels) > rows:
        what = f"a mix of {_chief(signal, np.linalg.norm(signal.matrix, axis=0), names, spreads)}"
    if signal.order:
        return f"{'speed' if signal.order == 1 else 'acceleration'} of {what}"
    if term.reading == "value":
        return what
    if len(labels) > rows:
        return f"size of {what}"
    place = np.linalg.lstsq(signal.matrix, -signal.offset)[0] + 0.0
    return f"distance of {what} from {_point([f'{value:.2g}' for value in place])}"


def _point(labels: Sequence[str]) -> str:
    return labels[0] if len(labels) == 1 else f"({', '.join(labels)})"


def _chief(signal: Signal, coefficients: Floats, names: Sequence[str], spreads: Floats) -> str:
    """The channels that move a signal most."""
    order = np.argsort(-np.abs(coefficients) * spreads[signal.channels], kind="stable")
    chief = ", ".join(names[channel] for channel in signal.channels[order[:MOST_NAMED]])
    return chief if len(order) <= MOST_NAMED else f"{chief} and {len(order) - MOST_NAMED} more"
