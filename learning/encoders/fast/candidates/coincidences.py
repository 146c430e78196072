"""The pairs of tracks whose coincidences are worth looking at, with their priors."""

from collections.abc import Iterator
from itertools import combinations, islice

from learning.encoders.fast.candidates.channels import Channels
from learning.encoders.fast.candidates.descriptors import SMALLEST_BODY, moving_points
from learning.encoders.fast.candidates.variants import ROUNDING
from learning.encoders.fast.features.coincidences import Coincidence, Cue
from learning.encoders.fast.features.outputs import Outputs
from learning.encoders.fast.features.tracks import Subject
from learning.encoders.fast.settings import FastSettings
from learning.encoders.landmarks import Landmarks
from learning.trajectories import LARGEST_VALUE

PLACE = ("x", "y", "height")
VELOCITY = ("x velocity", "y velocity", "climb")
OF_THE_TRACED_POINT = (*PLACE, *VELOCITY, "speed", "acceleration", "left turning", "progress")


def coincidences(
    outputs: Outputs, landmarks: Landmarks, channels: Channels, settings: FastSettings
) -> list[Coincidence]:
    """All are equally likely. There are none unless a point moves."""
    if "coincidences" in settings.without:
        return []
    cues = islice(_cues(outputs, landmarks, channels, settings), settings.most_cues)
    return [Coincidence(*pair) for pair in combinations(cues, 2)]


def _cues(
    outputs: Outputs, landmarks: Landmarks, channels: Channels, settings: FastSettings
) -> Iterator[Cue]:
    """Those that vary by more than rounding and do not overflow."""
    for subject, tracks in _watched(landmarks, channels, min(outputs.motion.steps, settings.cue_steps)):
        for track in tracks:
            values = outputs.track(subject, track)
            centre, spread = float(values.mean()), float(values.std())
            if ROUNDING * abs(centre) + 1e-6 < spread < LARGEST_VALUE:
                yield Cue(subject, track, centre, spread)


def _watched(
    landmarks: Landmarks, channels: Channels, steps: int
) -> Iterator[tuple[Subject, tuple[str, ...]]]:
    """Each subject with its tracks, the most noticeable first."""
    moving = moving_points(landmarks, channels)
    if not moving:
        return
    body = moving if len(moving) >= SMALLEST_BODY else moving[:1]
    yield Subject(moving[:1], (), steps), OF_THE_TRACED_POINT
    for point in dict.fromkeys(landmarks.points.values()):
        if point not in body:
            yield Subject(moving[:1], (point,), steps), (*PLACE, "distance", "retreat")
            if point in moving:
                yield Subject((point,), (), steps), VELOCITY
    for rotation in landmarks.orientations.values():
        yield from ((Subject((rotation[column::3],), (), steps), ("height",)) for column in range(3))
    if len(body) > 1:
        yield from ((Subject((point,), body, steps), (*PLACE, "speed")) for point in body)
