"""The sources of an embedding as an encoder file holds them: JSON entries and arrays."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict
from typing import Any

import numpy as np

from learning.arrays import Floats
from learning.encoders.fast.features.coincidences import Coincidence, Cue
from learning.encoders.fast.features.descriptors import Descriptor
from learning.encoders.fast.features.signal import Signal
from learning.encoders.fast.features.surface import Source, Surface
from learning.encoders.fast.features.terms import Term
from learning.encoders.fast.features.threshold import Measure, Threshold
from learning.encoders.fast.features.tracks import Points, Subject
from learning.encoders.shapes import require_shape

TERM_FIELDS = ("reading", "summary", "profile", "reach")
# A file may come from a stranger, and past these limits a small one could ask for any amount of work.
MOST_NESTED = 100_000  # terms within surfaces, with repeats; each level of surfaces can double them
MOST_TRACK_STEPS = 1000


def stored_sources(sources: Sequence[Source]) -> tuple[list[dict[str, Any]], dict[str, Floats]]:
    entries: list[dict[str, Any]] = []
    arrays: dict[str, Floats] = {}
    for index, source in enumerate(sources):
        if isinstance(source, Descriptor | Coincidence):
            entries.append(asdict(source))
        elif isinstance(source, Threshold):
            entries.append(
                {"source": sources.index(source.source), "level": source.level, "width": source.width}
            )
        elif isinstance(source, Surface):
            arrays |= {f"matrix.{index}": source.matrix, f"knots.{index}": source.knots}
            entries.append({"sources": [sources.index(each) for each in source.sources]})
        else:
            signal = source.signal
            arrays |= {f"matrix.{index}": signal.matrix, f"offset.{index}": signal.offset}
            entry = {name: getattr(source, name) for name in TERM_FIELDS}
            entries.append(entry | {"channels": signal.channels.tolist(), "order": signal.order})
    return entries, arrays


def restored_sources(entries: Sequence[Mapping[str, Any]], arrays: Mapping[str, Floats]) -> list[Source]:
    """Raises `ValueError` or `LookupError` where the parts do not fit together."""
    sources: list[Source] = []
    nested: dict[Source, int] = {}
    for index, entry in enumerate(entries):
        if "track" in entry:
            sources.append(Descriptor(_subject(entry["subject"]), entry["track"], entry["summary"]))
        elif "first" in entry:
            sources.append(Coincidence(_cue(entry["first"]), _cue(entry["second"])))
        elif "level" in entry:
            sources.append(_threshold(sources[entry["source"]], float(entry["level"]), float(entry["width"])))
        elif "sources" in entry:
            inputs = tuple(sources[earlier] for earlier in entry["sources"])
            sources.append(_surface(inputs, arrays[f"matrix.{index}"], arrays[f"knots.{index}"]))
            nested[sources[-1]] = sum(1 + nested.get(source, 0) for source in inputs)
        else:
            sources.append(_term(entry, arrays[f"matrix.{index}"], arrays[f"offset.{index}"]))
    if sum(nested.values()) > MOST_NESTED:
        raise ValueError("surfaces are nested too deeply")
    return sources


def _subject(entry: Mapping[str, Any]) -> Subject:
    def points(name: str) -> Points:
        return tuple((int(x), int(y), int(z)) for x, y, z in entry[name])

    subject = Subject(points("points"), points("reference"), entry["steps"])
    if not 2 <= subject.steps <= MOST_TRACK_STEPS:
        raise ValueError(f"a track has 2 to {MOST_TRACK_STEPS} steps")
    return subject


def _cue(entry: Mapping[str, Any]) -> Cue:
    cue = Cue(_subject(entry["subject"]), entry["track"], float(entry["centre"]), float(entry["spread"]))
    if not cue.spread > 0:
        raise ValueError("a cue's spread is positive")
    return cue


def _threshold(source: Source, level: float, width: float) -> Threshold:
    if not (isinstance(source, Measure) and width > 0):
        raise ValueError("a threshold lies on a measure, and its width is positive")
    return Threshold(source, level, width)


def _surface(inputs: tuple[Source, ...], matrix: Floats, knots: Floats) -> Surface:
    require_shape(matrix, len(matrix), sum(source.outputs for source in inputs))
    require_shape(knots, len(knots), len(matrix))
    return Surface(inputs, matrix, knots)


def _term(entry: Mapping[str, Any], matrix: Floats, offset: Floats) -> Term:
    channels = np.array(entry["channels"])
    require_shape(matrix, offset.size, channels.size)
    require_shape(offset, offset.size)
    require_shape(channels, channels.size)
    if entry["order"] not in (0, 1, 2) or not isinstance(entry["reach"], int | float):
        raise ValueError("a term's order is 0, 1 or 2, and its reach is one number")
    return Term(
        Signal(channels, matrix, offset, entry["order"]), **{name: entry[name] for name in TERM_FIELDS}
    )
