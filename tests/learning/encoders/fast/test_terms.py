import numpy as np
import pytest

from learning.encoders.fast.features.motion import as_motion
from learning.encoders.fast.features.signal import Signal
from learning.encoders.fast.features.terms import Term
from learning.encoders.fast.inference.blocks import Inputs, Learned, Linear, tuned
from learning.trajectories import as_trajectories

PLANE = Signal(np.arange(2), np.eye(2), np.zeros(2))
VELOCITY = Signal(np.arange(2), np.eye(2), np.zeros(2), order=1)
# Distances from zero are 5, 0 and 10. The steps stand for 1, 1.5 and 2 seconds.
PATH, TIMES = [[3, 4], [0, 0], [6, 8]], [0, 1, 3]


def motion_of(trajectories, times=None):
    return as_motion(as_trajectories(trajectories, times), origin=np.array([1.0, -2.0]))


@pytest.mark.parametrize(
    ("term", "expected"),
    [
        (Term(PLANE, "length", "total"), [25]),
        (Term(PLANE, "length", "mean"), [25 / 4.5]),
        (Term(PLANE, "length", "min"), [0]),
        (Term(PLANE, "length", "total", "square"), [225]),
        (Term(PLANE, "length", "total", "below", 6), [1 + 6 * 1.5]),
        (Term(PLANE, "length", "first", "near", 5), [np.exp(-1)]),
        (Term(PLANE, "length", "spread"), [np.sqrt(225 / 4.5 - (25 / 4.5) ** 2)]),
        (Term(PLANE, "value", "last"), [6, 8]),
        (Term(PLANE, "value", "mean"), [15 / 4.5, 20 / 4.5]),
        (Term(PLANE, "direction", "first"), [0.6, 0.8]),
        (Term(PLANE, "wave", "first"), np.cos([3, 4])),
        (Term(VELOCITY, "length", "mean"), [5]),
        (Term(VELOCITY, "value", "max"), [3, 4]),
        (Term(Signal(np.arange(2), np.eye(2), np.zeros(2), order=2), "value", "last"), [6 / 1.5, 8 / 1.5]),
    ],
)
def test_terms_worked_by_hand_also_beside_a_longer_trajectory(term, expected):
    alone = term.evaluate(motion_of([PATH], [TIMES]))
    padded = term.evaluate(motion_of([PATH, np.ones((7, 2))], [TIMES, np.arange(7)]))
    np.testing.assert_allclose(alone[:, 0], expected, atol=1e-5)
    np.testing.assert_allclose(padded[:, 0], expected, atol=1e-5)


def blocks(motion):
    for term in [
        Term(PLANE, "length", "mean", "near", 1.0),
        Term(PLANE, "length", "middle", "below", 1.0),
        Term(PLANE, "direction", "last"),
        Term(VELOCITY, "length", "max", "square"),
    ]:
        mixing = np.eye(1, term.outputs)
        yield tuned(Linear(mixing @ term.evaluate(motion), 0, {term: mixing}), motion, 0.25), 7
    yield Learned(np.zeros(0), 0, Term(PLANE, "length", "min"), Inputs.of(PLANE, motion), sign=-1), 6
    yield Learned(np.zeros(0), 0, Term(PLANE, "value", "max"), Inputs.of(PLANE, motion), sign=1), 3


def test_a_bending_blocks_columns_give_its_saved_terms_and_their_derivative(wander):
    motion, rng = motion_of(wander(200, 7, 2)), np.random.default_rng(0)
    for block, size in blocks(motion):

        def saved(weights, block=block):
            return sum(share[0] @ term.evaluate(motion) for term, share in block.readout(weights).items())

        weights, change = rng.normal(size=size) + 2 * np.eye(size)[0], rng.normal(size=size)
        columns = block.at(weights).columns
        np.testing.assert_allclose(weights @ columns, saved(weights), atol=1e-4)
        numeric = (saved(weights + 1e-3 * change) - saved(weights - 1e-3 * change)) / 2e-3
        # A few trajectories sit on a kink, where a finite difference is off.
        assert np.quantile(np.abs(change @ columns - numeric), 0.95) < 0.01 * numeric.std()
