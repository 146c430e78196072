"""Saying in words what a dimension responds to, by the names of the pool's points and channels."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import combinations

import numpy as np

from learning.arrays import Floats
from learning.encoders.fast.features.coincidences import Coincidence
from learning.encoders.fast.features.descriptors import SUMMARIES, Descriptor
from learning.encoders.fast.features.signal import Signal
from learning.encoders.fast.features.surface import Source, Surface, with_their_sources
from learning.encoders.fast.features.terms import Term
from learning.encoders.fast.features.threshold import Threshold
from learning.encoders.fast.features.tracks import TRACKS, Subject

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
FROM_ABOVE = " seen from above"
MOST_NAMED = 3
NEGLIGIBLE = 0.15  # of the strongest ingredient
SHARP = 0.95  # a direction whose signal has this share of its size along one axis is nearly a step


@dataclass(frozen=True)
class Ingredient:
    source: Source
    weights: Floats  # (outputs,)
    strength: float  # the standard deviation of what it adds


@dataclass(frozen=True)
class Wording:
    """What a model keeps about its pool in order to describe itself."""

    spreads: Floats  # (channels,)
    single_states: bool  # If so, there is nothing to sum up over time.
    landmarks: Mapping[str, tuple[int, ...]]  # the channels of each named point and axis

    def line(self, ingredients: Sequence[Ingredient], channel_names: Sequence[str]) -> str:
        return _Writer(self.spreads, self.single_states, self.landmarks, channel_names).line(ingredients)


@dataclass(frozen=True)
class _Writer:
    spreads: Floats
    single_states: bool
    landmarks: Mapping[str, tuple[int, ...]]
    names: Sequence[str]

    def line(self, ingredients: Sequence[Ingredient]) -> str:
        """The strongest ingredients. A single number comes after its signed size in the embedding."""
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
        term = ingredient.source
        size = f"{np.copysign(ingredient.strength, ingredient.weights[0]):+.2g} × "
        if isinstance(term, Surface):
            return "", f"a learned correction that depends on {self._inputs(term)}"
        if isinstance(term, Threshold):
            measured = Ingredient(term.source, np.eye(term.source.outputs)[0], ingredient.strength)
            return size, f"whether {self._phrase(measured)[1]} is above {term.level:.2g}"
        if isinstance(term, Descriptor | Coincidence):
            return size if term.outputs == 1 else "", self._descriptor(term)
        summary = "" if self.single_states else f"{SUMMARY_WORDS[term.summary]} "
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

    def _inputs(self, surface: Surface) -> str:
        sources = list(with_their_sources([surface]))
        words = [self._descriptor(each) for each in sources if isinstance(each, Descriptor | Coincidence)]
        if signals := [each.signal for each in sources if isinstance(each, Term)]:
            words.append(self._chief(*signals))
        return ", ".join(list(dict.fromkeys(words))[:MOST_NAMED])

    def _descriptor(self, measure: Descriptor | Coincidence) -> str:
        if isinstance(measure, Descriptor):
            return SUMMARIES[measure.summary].words.format(self._track(measure.subject, measure.track))
        first, second = (self._track(cue.subject, cue.track) for cue in (measure.first, measure.second))
        return f"coincidence of high {first} with high {second}"

    def _track(self, subject: Subject, track: str) -> str:
        points, reference = subject.points, subject.reference
        watched = self._place(points[0]) if len(points) == 1 else "all moving points"
        if reference:
            watched += f" from {self._place(reference[0]) if len(reference) == 1 else 'the body’s centre'}"
        return TRACKS[track].words.format(watched)

    def _place(self, channels: Sequence[int]) -> str:
        """The name of the point that these channels make up, or else their own names."""
        for name, group in self.landmarks.items():
            if sorted(group) == sorted(channels):
                return name
            if sorted(group[:2]) == sorted(channels):
                return name + FROM_ABOVE
        return _point([self.names[channel] for channel in channels])

    def _subject(self, term: Term) -> str:
        signal = term.signal
        labels, rate = [self.names[channel] for channel in signal.channels], RATE_WORDS[signal.order]
        if pairs := _subtracted(signal.matrix):
            own, others = map(list, zip(*pairs, strict=True))
            other = self._place(signal.channels[others].tolist())
        elif len(labels) == len(signal.offset):
            place = np.linalg.lstsq(signal.matrix, -signal.offset)[0] + 0.0  # adding zero turns -0 into 0
            own, other = list(range(len(labels))), _point([f"{value:.3g}" for value in place])
        else:
            mix = f"mix of {self._chief(signal)}"
            return f"{rate or 'size'} of a {mix}" if rate or term.reading == "length" else mix
        labels = [labels[index] for index in own]
        one = self._place(signal.channels[own].tolist())
        if term.reading == "direction":
            along = np.linalg.norm(signal.matrix @ signal.matrix[0]) / np.linalg.norm(signal.matrix[0])
            sharp = "sharpened " if along > SHARP * np.linalg.norm(signal.matrix) else ""
            what = f"heading of {one}" if rate else f"direction from {other} to {one}"
            return f"{sharp}{what} along {_axis(signal.matrix[0, own], labels)}"
        if rate:
            return f"{rate if term.reading == 'length' else 'rate of change'} of {one}"
        if one.endswith(FROM_ABOVE) and other.endswith(FROM_ABOVE):
            one = one.removesuffix(FROM_ABOVE)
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
