"""Further tuning problems, whose people go by things that the learner has no descriptor for.

No descriptor may be added for these. They show what the general machinery does when its vocabulary fails.
"""

from functools import partial

import numpy as np

from tests.benchmarks.learner import movements
from tests.benchmarks.learner.problems import length
from tests.benchmarks.learner.unsuited import (
    aligned,
    at_step,
    by_curves,
    by_features,
    evenly_spaced,
    leftward,
    standardised,
    strides,
)


def city_block(differences):
    return differences.sum(axis=1)


def rotated(pool):
    """The stroke's shape and size, however it is turned on the table."""
    curve = evenly_spaced(pool.path("pen")) @ [1, 1j, 0]
    curve -= curve.mean(axis=1, keepdims=True)
    sizes = (np.abs(curve) ** 2).sum(axis=1)

    def dissimilarity(one, other):
        overlap = np.abs((curve[one] * curve[other].conj()).sum(axis=1))
        return np.sqrt(np.abs(sizes[one] + sizes[other] - 2 * overlap))

    return lambda _: dissimilarity


def territory(pool):
    """How little the patches of floor overlap on which the robot spends its time."""
    places = np.stack(np.meshgrid(np.linspace(0, 10, 11), np.linspace(-4, 4, 9)), axis=2).reshape(-1, 2)
    visits = sum(
        np.exp(-(length(step[:, None, :2] - places) ** 2)) for step in pool.path("robot").swapaxes(0, 1)
    )

    def dissimilarity(one, other):
        return np.abs(visits[one] - visits[other]).sum(axis=1) / np.maximum(visits[one], visits[other]).sum(1)

    return lambda _: dissimilarity


def rhythm(pool):
    """The course of speed and of climb, by time warping."""
    drone = pool.path("drone")
    rates = np.stack([strides(drone), np.diff(drone[..., 2], axis=1)], axis=2) / pool.times[:, 1, None, None]
    return by_curves(np.tanh(rates[:, ::2] / rates.std(axis=(0, 1)) / 2), partial(aligned, accumulate=np.add))


def manners(pool):
    """Whether the robot passes in front of the pedestrian, and how soon they would have collided."""
    walker = pool.path("pedestrian")
    offset = pool.path("robot") - walker
    crossing = np.abs(offset[..., 0]).argmin(axis=1)
    in_front = at_step(offset[..., 1], crossing) * (walker[:, -1, 1] - walker[:, 0, 1]) > 0
    gap = length(offset)
    urgency = (-np.diff(gap, axis=1) / pool.times[:, 1:2] / (gap[:, 1:] + 0.5)).max(axis=1)
    return by_features(standardised(in_front, urgency))


def verdicts(pool):
    """A rule sorts the errands: rude if it comes close at speed; otherwise dithering, roundabout or fine."""
    robot, speeds = pool.path("robot"), strides(pool.path("robot")) / pool.times[:, 1:2]
    threat = (speeds / (0.5 + length(robot - pool.path("pedestrian"))[:, 1:])).max(axis=1)
    slowest, way = speeds.min(axis=1), strides(robot).sum(axis=1)
    tests = [threat > np.quantile(threat, 0.7), slowest < np.quantile(slowest, 0.35), way > np.median(way)]
    kinds = np.select(tests, [0, 1, 2], 3)
    return lambda _: lambda one, other: (kinds[one] != kinds[other]).astype(float)


def awkwardness(pool):
    """How long the elbow is well above the hand, and how far the forearm sweeps round."""
    forearm = pool.path("hand") - pool.path("elbow")
    steep = forearm[..., 2] < np.quantile(forearm[..., 2], 0.4)
    bearing = np.unwrap(np.arctan2(forearm[..., 1], forearm[..., 0]), axis=1)
    return by_features(standardised(steep.mean(axis=1), np.tanh(np.ptp(bearing, axis=1) / 2)))


def airmanship(pool):
    """The wobble, the energy spent on climbing, and the time spent near and below the top of the mast."""
    drone, offset = pool.path("drone"), pool.path("drone") - pool.path("mast")
    wobble = np.log(np.abs(np.diff(drone[..., 2], 4, axis=1)).mean(axis=1))
    climbing = np.diff(drone[..., 2], axis=1).clip(min=0).sum(axis=1) / pool.times[:, -1]
    exposed = ((length(offset[..., :2]) < 0.8) & (offset[..., 2] < 0)).mean(axis=1)
    return by_features(standardised(wobble, np.sqrt(climbing), np.sqrt(exposed)))


def letters(pool):
    """Categories: the stroke is a C, an S or a W, whichever way it curls, and is upright or lying."""
    steps = np.diff(pool.path("pen"), axis=1)
    turns = np.arcsin(leftward(steps[:, :-1], steps[:, 1:]) / length(steps[:, 1:]) ** 2)
    thirds = np.sign([part.sum(axis=1) for part in np.array_split(turns, 3, axis=1)])
    kinds = (np.diff(thirds, axis=0) != 0).sum(axis=0)
    upright = np.diff(np.ptp(pool.path("pen")[..., :2], axis=1), axis=1)[:, 0] > 0
    return lambda _: lambda one, other: (kinds[one] != kinds[other]) + 0.6 * (upright[one] != upright[other])


def tiers(pool):
    """Each of three things is only seen as low, middling or high, and the differences add up."""
    hand = pool.path("hand")
    seen = standardised(
        hand[:, 5:16, 2].min(axis=1), length(hand - pool.path("human")).min(axis=1), strides(hand).max(axis=1)
    )
    levels = sum(seen > np.quantile(seen, share, axis=0) for share in (0.3, 0.75))
    return by_features(standardised(*levels.T), city_block)


def many_things(pool):
    """Five things at once, none of which counts for more once it differs clearly."""
    hand = pool.path("hand")
    laptop, human = length(hand - pool.path("laptop")), length(hand - pool.path("human"))
    features = standardised(
        hand[..., 2].mean(axis=1),
        (laptop < np.quantile(laptop, 0.3)).mean(axis=1),
        human[:, -1] / human[:, 0],
        np.log(strides(hand).sum(axis=1)),
        np.ptp(hand[..., :2], axis=1).prod(axis=1),
    )
    return by_features(features, lambda differences: np.tanh(2 * differences).sum(axis=1))


def arrival(pool):
    """Only the end is remembered: from where the hand comes in, and whether it brakes."""
    hand = pool.path("hand")
    approach = hand[:, -1] - evenly_spaced(hand)[:, -4]
    facing = pool.path("human")[:, -1] - hand[:, -1]
    towards = (approach * facing).sum(axis=1) / length(approach) / length(facing)
    braking = strides(hand)[:, -4:].sum(axis=1) / strides(hand).sum(axis=1)
    return by_features(standardised(towards, approach[:, 2] / length(approach), braking))


def mood(pool):
    """Eagerness is the size of the waving times its rate; pride is a raised head with an open arm."""
    forearm = pool.path("hand") - pool.path("elbow")
    eagerness = strides(forearm)[:, 18:42].sum(axis=1) / pool.times[:, -1]
    chin, elbow = pool.path("head") - pool.path("neck"), pool.path("elbow") - pool.path("neck")
    pride = standardised(-chin[..., 0].mean(axis=1), -elbow[..., 1].min(axis=1)).sum(axis=1)
    return by_features(standardised(np.log(eagerness), pride))


def poses(pool):
    """The angles at the shoulder and the elbow, moment by moment, and a little the duration."""
    upper, lower = pool.path("elbow") - pool.path("neck"), pool.path("hand") - pool.path("elbow")
    spine = pool.path("hips") - pool.path("neck")
    cosines = [(a * b).sum(axis=2) / length(a) / length(b) for a, b in ((spine, upper), (upper, lower))]
    angles = np.stack(
        [*np.arccos(np.clip(cosines, -1, 1)), 0.3 * np.log(pool.times[:, -1:] + 0 * pool.times)], 2
    )
    return by_curves(angles[:, ::4], lambda gaps: np.einsum("mtt->m", gaps))


def hunches(seed, pool):
    """Three features that have no name: a random network reads every point's position and velocity."""
    rng = np.random.default_rng(seed)
    traced, *others = map(pool.path, pool.points)
    parts = [traced, np.gradient(traced, axis=1), *((each - traced) / len(others) for each in others)]
    inputs = np.concatenate([part - part.mean(axis=(0, 1)) for part in parts], axis=2)
    inputs[..., 3:6] *= inputs[..., :3].std() / inputs[..., 3:6].std()
    hidden = np.tanh(
        inputs @ rng.normal(0, 0.7 / inputs[..., :3].std(), (inputs.shape[2], 12)) + rng.normal(size=12)
    )
    first, second, third = (hidden.reshape(*hidden.shape[:2], 3, 4) @ rng.normal(size=4)).T
    return by_features(standardised(first.mean(axis=0), second.max(axis=0), third.std(axis=0)))


UNFAMILIAR = {
    "rotated": (movements.strokes, rotated),
    "territory": (movements.errands, territory),
    "rhythm": (movements.flights, rhythm),
    "poses": (movements.gestures, poses),
    "manners": (movements.errands, manners),
    "awkwardness": (movements.jaco, awkwardness),
    "airmanship": (movements.flights, airmanship),
    "arrival": (movements.panda, arrival),
    "mood": (movements.gestures, mood),
    "verdicts": (movements.errands, verdicts),
    "letters": (movements.strokes, letters),
    "tiers": (movements.jaco, tiers),
    "many-things": (movements.panda, many_things),
    "hunches-arm": (movements.jaco, partial(hunches, 1)),
    "hunches-drone": (movements.flights, partial(hunches, 2)),
    "hunches-body": (movements.gestures, partial(hunches, 3)),
}
