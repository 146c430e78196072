import numpy as np
import pytest

from learning.encoders.fast.features.descriptors import SUMMARIES, Descriptor
from learning.encoders.fast.features.motion import as_motion
from learning.encoders.fast.features.outputs import Outputs
from learning.encoders.fast.features.tracks import TRACKS, Subject
from learning.trajectories import as_trajectories

# In 4 s the hand goes 2 m along x, turns left, and goes 2 m along y while it rises by 1.5 m.
# A cup stands still.
HAND = np.array([[0, 0, 1], [1, 0, 1], [2, 0, 1], [2, 1, 1.75], [2, 2, 2.5]])
STATES = np.hstack([HAND, np.tile([1, 0.5, 0], (5, 1))])
ALONE, PAST_THE_CUP = Subject(((0, 1, 2),), (), 5), Subject(((0, 1, 2),), ((3, 4, 5),), 5)


def outputs_of(trajectories, times=None):
    return Outputs(as_motion(as_trajectories(trajectories, times), origin=np.arange(6.0)))


@pytest.mark.parametrize(
    ("subject", "track", "summary", "expected"),
    [
        (ALONE, "height", "range", [1.5]),
        (ALONE, "height", "peak time", [0.9]),
        (ALONE, "height", "low time", [0.6]),
        (ALONE, "position", "change", [2, 2, 1.5]),
        (ALONE, "speed", "mean", [1.125]),
        (ALONE, "pace", "max", [1.25 / 1.125]),
        (ALONE, "travelled", "last", [4.5]),
        (ALONE, "directness", "last", [np.sqrt(10.25) / 4.5]),
        (ALONE, "left turning", "max", [0.8]),
        (ALONE, "sweep", "mean", [1]),
        (ALONE, "x", "swings", [1]),
        (ALONE, "route", "min", [0, 0, 1]),
        (PAST_THE_CUP, "ground distance", "min", [0.5]),
        (PAST_THE_CUP, "ground distance", "dip time", [0.3]),
        (PAST_THE_CUP, "passing offset", "mean", [0, -0.5, 1]),
    ],
)
def test_descriptors_worked_by_hand_also_at_another_rate(subject, track, summary, expected):
    finer = np.transpose([np.interp(np.arange(0, 4.1, 0.5), np.arange(5), channel) for channel in STATES.T])
    outputs = outputs_of([STATES, finer], [np.arange(5), np.arange(9) / 2])
    np.testing.assert_allclose(outputs.one(Descriptor(subject, track, summary)).T, [expected] * 2, atol=1e-3)


@pytest.mark.parametrize("steps", [2, 5])
def test_every_descriptor_is_finite_and_as_wide_as_it_says_even_at_rest(steps):
    outputs = outputs_of([STATES, STATES[:1], np.zeros((3, 6))])
    for track in TRACKS:
        for summary in SUMMARIES:
            descriptor = Descriptor(Subject(((0, 1, 2), (3, 4, 5)), (), steps), track, summary)
            values = outputs.one(descriptor)
            assert values.shape == (descriptor.outputs, 3)
            assert np.isfinite(values).all()
