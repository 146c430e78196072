"""Say in the pool's channel names what a dimension responds to."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import combinations

import numpy as np

from learning.arrays import Floats
from learning.encoders.fast.features.signal import Signal
from learning.encoders.fast.features.surface import Source, with_their_sources
from learning.encoders.fast.features.terms import Term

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
SHARP = 0.95  # a direction whose signal has this share of its size along one axis is nearly a step


@dataclass(frozen=True)
class Ingredient:
    term: Source
    weights: Floats  # (outputs,)
    strength: float  # the spread of what it adds


@dataclass(frozen=True)
class Wording:
    names: Sequence[str]
    spreads: Floats  # (channels,)
    single_states: bool  # if so there is nothing to sum up over time

    def dimension(self, ingredients: Sequence[Ingredient]) -> str:
        """The strongest ingredients, a single term after its signed size in the embedding's units."""
        ranked = sorted(ingredients, key=lambda ingredient: -ingredient.strength)
        alike: dict[str, list[str]] = {}
        for each in ranked:
            if each.strength > NEGLIGIBLE * ranked[0].strength:
                size, words = self._phrase(each)
                alike.setdefault(words, []).append(size)
        phrases = [
            f"a blend of variants of {words}" if sizes[1:] and sizes[0] else sizes[0] + words
            for words, sizes in alike.items()
        ]
        return "; ".join(phrases[:MOST_NAMED]) or "unused"

    def _phrase(self, ingredient: Ingredient) -> tuple[str, str]:
        """The size, where it has a sign, and the words."""
        term = ingredient.term
        if not isinstance(term, Term):
            signals = [each.signal for each in with_their_sources([term]) if isinstance(each, Term)]
            return "", f"a learned correction that depends on {self._chief(*signals)}"
        summary = "" if self.single_states else f"{SUMMARY_WORDS[term.summary]} "
        size = f"{np.copysign(ingredient.strength, ingredient.weights[0]):+.2g} × "
        if not term.signal.matrix.any():
            return size, "duration"
        if term.reading == "wave":
            return "", f"a curved function of {self._chief(term.signal)}"
        if term.reading == "value" and term.outputs > 1:
            mix = term.signal.mapped(np.append(ingredient.weights, 0)[None])
            return "", f"a mix of {summary}{self._chief(mix)}"
        subject = self._subject(term)
        if term.profile == "square":
            subject = f"squared {subject}"
        elif term.profile != "plain":
            subject = f"closeness in {subject}" if term.reading == "length" else f"lowness of {subject}"
        return size, summary + subject

    def _subject(self, term: Term) -> str:
        signal = term.signal
        labels, rate = [self.names[channel] for channel in signal.channels], RATE_WORDS[signal.order]
        if pairs := _subtracted(signal.matrix):
            own, others = map(list, zip(*pairs, strict=True))
            other = _point([labels[index] for index in others])
        elif len(labels) == len(signal.offset):
            place = np.linalg.lstsq(signal.matrix, -signal.offset)[0] + 0.0  # adding zero turns -0 into 0
            own, other = list(range(len(labels))), _point([f"{value:.3g}" for value in place])
        else:
            mix = f"mix of {self._chief(signal)}"
            return f"{rate or 'size'} of a {mix}" if rate or term.reading == "length" else mix
        labels = [labels[index] for index in own]
        one = _point(labels)
        if term.reading == "direction":
            along = np.linalg.norm(signal.matrix @ signal.matrix[0]) / np.linalg.norm(signal.matrix[0])
            sharp = "sharpened " if along > SHARP * np.linalg.norm(signal.matrix) else ""
            what = f"heading of {one}" if rate else f"direction from {other} to {one}"
            return f"{sharp}{what} along {_axis(signal.matrix[0, own], labels)}"
        if rate:
            return f"{rate if term.reading == 'length' else 'rate of change'} of {one}"
        return one if term.reading == "value" else f"distance between {one} and {other}"

    def _chief(self, *signals: Signal) -> str:
        """The channels that move these signals most."""
        shares: dict[int, float] = {}
        for signal in signals:
            sizes = np.linalg.norm(signal.matrix, axis=0) * self.spreads[signal.channels]
            for channel, share in zip(signal.channels, sizes / (sizes.sum() or 1), strict=True):
                shares[channel] = shares.get(channel, 0) + share
        order = sorted(shares, key=lambda channel: -shares[channel])
        chief = ", ".join(self.names[channel] for channel in order[:MOST_NAMED])
        return chief if len(order) <= MOST_NAMED else f"{chief} and {len(order) - MOST_NAMED} more"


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


def _axis(coefficients: Floats, labels: Sequence[str]) -> str:
    """Such as "x" or "0.5 x - y"."""
    shares = np.round(coefficients / np.abs(coefficients).max(), 1)
    pieces = [
        f"{'-' if share < 0 else '+'} {label if abs(share) == 1 else f'{abs(share):g} {label}'}"
        for share, label in zip(shares, labels, strict=True)
        if abs(share) > NEGLIGIBLE
    ]
    text = " ".join(pieces)
    return text[2:] if text[0] == "+" else f"-{text[2:]}"
