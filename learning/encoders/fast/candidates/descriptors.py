"""The descriptors that are worth looking at, given the points that participants saw, with their priors.

All weights here are relative within their own table. They say what a viewer is likely to notice: the
traced path as a whole, its height and speed, its distance to objects, and a body's posture and pace.
"""

from collections.abc import Iterator, Mapping, Sequence
from itertools import combinations, islice

from learning.encoders.fast.candidates.channels import Channels
from learning.encoders.fast.features.descriptors import Descriptor
from learning.encoders.fast.features.tracks import Points, Subject
from learning.encoders.landmarks import Landmarks

Weights = Mapping[str, float]
Menu = Sequence[tuple[Weights, Weights]]  # each of some tracks, with each of some summaries

EVERY_SUMMARY = {
    "mean": 0.25, "max": 0.13, "min": 0.1, "range": 0.05, "spread": 0.05, "last": 0.05, "first": 0.025,
    "change": 0.025, "early": 0.02, "middle": 0.025, "late": 0.015, "trend": 0.02, "peak time": 0.03,
    "dip time": 0.02, "variation": 0.02, "swings": 0.015, "low time": 0.015, "course": 0.035, "levels": 0.02,
}  # fmt: skip
EVENTS = {"reversals": 0.3, "onset": 0.25, "high time": 0.3, "asymmetry": 0.15}
MOMENTS = {
    "when highest": 0.25,
    "when lowest": 0.1,
    "when fastest": 0.25,
    "when slowest": 0.2,
    "with speed": 0.2,
}
MAIN_SUMMARIES = {"mean": 0.5, "max": 0.15, "min": 0.1, "spread": 0.2, "swings": 0.03}

WHOLE_PATH: Menu = [
    (
        {"position": 5, "route": 1, "shape": 1, "ground": 0.7, "form": 0.7, "displacement": 0.7}
        | {"velocity": 0.7, "heading": 0.7, "bow": 0.5},
        {"course": 1},
    ),
    (
        {"position": 1, "ground": 0.7},
        {"mean": 0.2, "last": 0.2, "levels": 0.2, "change": 0.2, "range": 0.1, "first": 0.1, "middle": 0.1},
    ),
    ({"heading": 0.4, "bow": 0.2}, {"mean": 0.4, "first": 0.2, "last": 0.2, "levels": 0.2}),
]
PATH_MEASURES: Menu = [
    (
        {"height": 4, "speed": 3, "x": 1, "y": 1, "pace": 1, "acceleration": 1, "turning": 1, "detour": 1}
        | {"climb": 0.7, "excursion": 0.7, "left turning": 0.5, "left bow": 0.5, "arch": 0.5, "aim": 0.4},
        EVERY_SUMMARY,
    ),
    ({"height": 0.4, "speed": 0.4, "x": 0.15, "y": 0.15, "left turning": 0.1, "excursion": 0.1}, EVENTS),
    ({"height": 0.3, "x": 0.15, "y": 0.15, "position": 0.3, "turning": 0.1}, MOMENTS),
    (
        {"radius": 0.6, "steepness": 0.4, "remaining": 0.3, "x velocity": 0.2, "y velocity": 0.2},
        MAIN_SUMMARIES,
    ),
    (
        {"travelled": 1, "directness": 1, "turn": 0.3, "roundness": 0.3, "extents": 0.2, "alignment": 0.2},
        {"last": 1},
    ),
    ({"progress": 0.4}, {"mean": 0.4, "early": 0.2, "late": 0.2, "course": 0.2}),
    ({"jerk": 0.4, "sweep": 0.3}, {"mean": 0.8, "max": 0.2}),
]
PAST_AN_OBJECT: Menu = [
    ({"distance": 2, "ground distance": 2}, EVERY_SUMMARY),
    ({"distance": 0.15, "ground distance": 0.15}, EVENTS | MOMENTS),
    ({"retreat": 0.5, "circling": 0.5, "height": 0.3}, {"mean": 0.4, "min": 0.3, "max": 0.3}),
    ({"passing height": 0.3, "passing side": 0.3, "passing speed": 0.2, "passing offset": 0.2}, {"mean": 1}),
    ({"position": 0.5, "bearing": 0.3}, {"course": 0.5, "mean": 0.25, "last": 0.25}),
]
ANOTHER_POINT: Menu = [
    ({"height": 1, "speed": 1, "acceleration": 0.4}, MAIN_SUMMARIES),
    ({"position": 0.5}, {"course": 0.7, "mean": 0.3}),
    ({"travelled": 0.3}, {"last": 1}),
]
A_PAIR: Menu = [({"distance": 1}, MAIN_SUMMARIES)]
WITHIN_THE_BODY: Menu = [({"x": 1, "y": 1, "height": 1, "speed": 1}, MAIN_SUMMARIES)]
WHOLE_BODY: Menu = [
    (
        {"position": 2, "speed": 2},
        {"mean": 0.4, "spread": 0.15, "range": 0.15, "course": 0.15, "levels": 0.15},
    ),
    (
        {"acceleration": 0.7, "height": 0.5, "velocity": 0.7, "turning": 0.3},
        {"mean": 0.4, "spread": 0.3, "levels": 0.3},
    ),
]
AN_AXIS: Menu = [
    ({"height": 3}, EVERY_SUMMARY),
    ({"position": 1, "speed": 0.5}, {"mean": 0.4, "course": 0.3, "spread": 0.15, "last": 0.15}),
]
# Before any answer, a single point is judged by its path, and a body by its posture and its pace.
PATH_AT_FIRST = {("position", "course"): 1.0}
BODY_AT_FIRST = {
    ("speed", "mean"): 0.6,
    ("position", "mean"): 0.15,
    ("position", "spread"): 0.1,
    ("position", "range"): 0.15,
}
MOST_PAIRS = 150  # Those with the traced point come first.
SMALLEST_BODY = 4  # So many moving points are seen as one body, and no longer as a hand with some company.


def descriptors(landmarks: Landmarks, channels: Channels, steps: int) -> Iterator[tuple[Descriptor, float]]:
    """Each with its prior probability. There are none unless a point moves."""
    moving = moving_points(landmarks, channels)
    if not moving:
        return
    traced, others = moving[0], moving[1:]
    is_body = len(moving) >= SMALLEST_BODY
    objects = [point for point in landmarks.points.values() if point not in (moving if is_body else [traced])]
    axes = [rotation[column::3] for rotation in landmarks.orientations.values() for column in range(3)]

    def subject(points: Points, reference: Points = ()) -> Subject:
        return Subject(points, reference, steps)

    body = 3.0 if is_body else 0.5
    families: list[tuple[float, Menu, list[Subject]]] = [
        (0.3, WHOLE_PATH, [subject((traced,))]),
        (0.4, PATH_MEASURES, [subject((traced,))]),
        (0.2, PAST_AN_OBJECT, [subject((traced,), (each,)) for each in objects]),
        (0.1, AN_AXIS, [subject((axis,)) for axis in axes]),
    ]
    if others:
        pairs = islice(combinations(moving, 2), MOST_PAIRS)
        families += [
            (0.1 * body, ANOTHER_POINT, [subject((each,)) for each in others]),
            (0.05 * body, A_PAIR, [subject((one,), (other,)) for one, other in pairs]),
            (0.05 * body, WITHIN_THE_BODY, [subject((each,), moving) for each in moving]),
            (0.15 * body, WHOLE_BODY, [subject(moving), subject(moving, moving)]),
        ]
    total = sum(share for share, _, subjects in families if subjects)
    for share, menu, subjects in families:
        entries = [
            (track, summary, track_weight * summary_weight)
            for tracks, summaries in menu
            for track, track_weight in tracks.items()
            for summary, summary_weight in summaries.items()
        ]
        whole = total * len(subjects) * sum(weight for _, _, weight in entries)
        for each in subjects:
            for track, summary, weight in entries:
                yield Descriptor(each, track, summary), share * weight / whole


def first_impression(landmarks: Landmarks, channels: Channels, steps: int) -> list[tuple[Descriptor, float]]:
    """The descriptors that people are likeliest to go by, with weights that add up to 1, if a point moves."""
    moving = moving_points(landmarks, channels)
    if len(moving) >= SMALLEST_BODY:
        subject, weights = Subject(moving, moving, steps), BODY_AT_FIRST
    else:
        subject, weights = Subject(moving[:1], (), steps), PATH_AT_FIRST
    return [(Descriptor(subject, *names), weight) for names, weight in weights.items() if moving]


def moving_points(landmarks: Landmarks, channels: Channels) -> Points:
    points = dict.fromkeys(landmarks.points.values())
    return tuple(point for point in points if channels.moving[list(point)].any())
