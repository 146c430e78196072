"""Problems whose people do not judge by a weighted distance between simple features.

A problem is a pool and a way of judging. A way of judging takes a person's random generator and gives
their dissimilarity: a function from two arrays of pool indices (m,) to (m,) numbers.
"""

import numpy as np

from tests.benchmarks.learner import movements
from tests.benchmarks.learner.problems import length


def standardised(*columns):
    features = np.stack(columns, axis=1).astype(np.float64)
    return (features - features.mean(axis=0)) / features.std(axis=0)


def by_features(features, combine=length):
    """Each person weights the features (n, f) in their own way, and `combine`s the differences."""

    def person(rng):
        own = features * np.sqrt(rng.dirichlet(np.full(features.shape[1], 3.0)))
        return lambda one, other: combine(np.abs(own[one] - own[other]))

    return person


def by_curves(paths, compare):
    """Each person stretches the axes a little, and `compare`s the (m, steps, steps) gaps of two paths."""

    def person(rng):
        own = (paths * np.exp(rng.normal(0, 0.15, paths.shape[2]))).astype(np.float32)
        return lambda one, other: compare(length(own[one][:, :, None] - own[other][:, None]))

    return person


def aligned(gaps, accumulate):
    """The cost (m,) of the best monotone alignment: `np.add` gives time warping, `np.maximum` Fréchet."""
    gaps = np.ascontiguousarray(gaps.transpose(1, 2, 0))
    costs = np.full((len(gaps) + 1, gaps.shape[1] + 1, gaps.shape[2]), np.inf)
    costs[0, 0] = 0
    for row, column in np.ndindex(gaps.shape[:2]):
        before = np.minimum(np.minimum(costs[row, column], costs[row + 1, column]), costs[row, column + 1])
        costs[row + 1, column + 1] = accumulate(before, gaps[row, column])
    return costs[-1, -1]


def strides(path):
    return length(np.diff(path, axis=1))


def evenly_spaced(path, count=16):
    """(n, count, 3) positions at equal distances along each path."""
    covered = np.cumsum(np.pad(strides(path), ((0, 0), (1, 0))), axis=1)
    return np.array(
        [
            np.transpose([np.interp(np.linspace(0, along[-1], count), along, axis) for axis in each.T])
            for each, along in zip(path, covered, strict=True)
        ]
    )


def at_step(values, steps):
    return values[np.arange(len(values)), steps]


def leftward(one, other):
    """The vertical part of the cross product."""
    return one[..., 0] * other[..., 1] - one[..., 1] * other[..., 0]


def time_warping(pool):
    return by_curves(pool.path("hand"), lambda gaps: aligned(gaps, np.add))


def frechet(pool):
    return by_curves(pool.path("hand"), lambda gaps: aligned(gaps, np.maximum))


def form(pool):
    """The curve alone, wherever it lies, however large it is and however it was paced."""
    curve = evenly_spaced(pool.path("drone"))
    curve -= curve.mean(axis=1, keepdims=True)
    curve /= length(curve).mean(axis=1)[:, None, None]
    return by_curves(curve, lambda gaps: np.einsum("mtt->m", gaps))


def ratios(pool):
    """The detour as a ratio, and the product of lowness and closeness to the laptop."""
    hand = pool.path("hand")
    directness = length(hand[:, -1] - hand[:, 0]) / strides(hand).sum(axis=1)
    closeness = np.exp(-length((hand - pool.path("laptop"))[..., :2]) / 0.3)
    lowness = hand[..., 2].max() - hand[..., 2]
    return by_features(standardised(directness, (closeness * lowness).mean(axis=1)))


def timing(pool):
    """When the drone is fastest, how long it hovers, and whether it rises before it falls."""
    speeds, height = strides(pool.path("drone")), pool.path("drone")[..., 2]
    hover_s = (speeds < 0.1 * speeds.mean(axis=1, keepdims=True)).sum(axis=1) * pool.times[:, 1]
    rises_first = height.argmax(axis=1) < height.argmin(axis=1)
    return by_features(standardised(speeds.argmax(axis=1), hover_s, rises_first))


def curls(pool):
    """The area that the stroke encloses, with its sign, and the proportions of its bounding box."""
    pen = pool.path("pen") - pool.path("pen")[:, :1]
    width, depth = np.ptp(pen[..., :2], axis=1).T
    return by_features(standardised(leftward(pen[:, :-1], pen[:, 1:]).sum(axis=1), width / (width + depth)))


def sides(pool):
    """Categories: the laptop is passed on the left or the right, and high or low."""
    hand = pool.path("hand")
    towards = pool.path("laptop") - hand
    nearest = length(towards[..., :2]).argmin(axis=1)
    on_left = leftward(hand[:, -1] - hand[:, 0], at_step(towards, nearest)) > 0
    top = hand[..., 2].max(axis=1)
    return by_features(standardised(on_left, top > np.median(top)))


def prototypes(pool):
    """Categories: each flight counts as the nearest of five examples, and as little else."""
    paths = pool.path("drone").reshape(len(pool.trajectories), -1)
    kinds = length(paths[:, None] - paths[:5]).argmin(axis=1)
    return lambda _: lambda one, other: (kinds[one] != kinds[other]) + length(paths[one] - paths[other]) / 40


def striking(pool):
    """Only the feature in which two trajectories differ most counts."""
    hand, tilt = pool.path("hand"), pool.trajectories[..., 67]
    features = standardised(hand[..., 2].max(axis=1), tilt.min(axis=1), strides(hand).sum(axis=1))
    return by_features(features, lambda differences: differences.max(axis=1))


def posture(pool):
    """How stooped and how brisk the walker is, and how much room the hands take."""
    spine, hips = pool.path("head") - pool.path("hips"), pool.path("hips")
    stoop = np.arctan2(spine[..., 0], spine[..., 2]).mean(axis=1)
    feet = (pool.path("left foot") - pool.path("right foot"))[..., 0]
    cadence = strides(feet[..., None]).sum(axis=1) / np.ptp(feet, axis=1)
    room = sum(np.ptp(pool.path(hand) - hips, axis=1)[:, 0] for hand in ("left hand", "right hand"))
    return by_features(standardised(stoop, cadence, room))


def events(pool):
    """The height at the moment of passing the laptop, and the fastest approach to the human."""
    hand = pool.path("hand")
    nearest = length((hand - pool.path("laptop"))[..., :2]).argmin(axis=1)
    gap = length(hand - pool.path("human"))
    looming = (-np.diff(gap, axis=1) / gap[:, 1:]).max(axis=1)
    return by_features(standardised(at_step(hand[..., 2], nearest), looming))


def first_things_first(pool):
    """The size of the stroke decides. Only between strokes of about one size does the heading count."""
    pen = pool.path("pen")
    chord = pen[:, -1] - pen[:, 0]
    size, heading = standardised(length(np.ptp(pen, axis=1)), chord[:, 1] / length(chord)).T

    def person(rng):
        noticeable = rng.uniform(0.5, 1)

        def dissimilarity(one, other):
            gap = np.abs(size[one] - size[other])
            return np.where(gap > noticeable, 1 + gap / 2, np.tanh(np.abs(heading[one] - heading[other])))

        return dissimilarity

    return person


def outline(pool):
    """The Hausdorff distance between the traces as a camera sees them, whichever way they were drawn."""
    screen = np.array([[0.8, 0.6, 0], [-0.3, 0.4, 0.87]])
    return by_curves(
        pool.path("hand") @ screen.T,
        lambda gaps: np.maximum(gaps.min(axis=1).max(axis=1), gaps.min(axis=2).max(axis=1)),
    )


def headings(pool):
    """The sequence of compass directions, matched by time warping."""
    steps = np.diff(pool.path("pen")[:, ::2, :2], axis=1)
    compass = np.round(np.arctan2(steps[..., 1], steps[..., 0]) / (np.pi / 4)) * np.pi / 4
    return by_curves(np.stack([np.cos(compass), np.sin(compass)], axis=2), lambda gaps: aligned(gaps, np.add))


def legibility(pool):
    """How well the first third points at the goal, and how high the arc is for its span."""
    hand = pool.path("hand")
    early, chord = hand[:, 7] - hand[:, 0], hand[:, -1] - hand[:, 0]
    aim = np.arccos(((early * chord).sum(axis=1) / (length(early) * length(chord))).clip(-1, 1))
    arc = hand[..., 2].max(axis=1) - hand[:, [0, -1], 2].mean(axis=1)
    return by_features(standardised(aim, arc / length(chord)))


def checklist(pool):
    """Tversky's contrast: what two flights share makes them alike, and what only one has parts them."""
    drone, mast = pool.path("drone"), pool.path("mast")
    speeds = strides(drone)
    marks = np.column_stack(
        [
            speeds.min(axis=1) < 0.1 * speeds.mean(axis=1),
            length(drone - mast).min(axis=1) < 0.45,
            drone[:, -1, 2] > drone[:, 0, 2] + 0.2,
            pool.times[:, -1] > 6.5,
        ]
    )

    def person(rng):
        weights = rng.dirichlet(np.full(4, 3.0))
        return lambda one, other: (
            (1 + (marks[one] ^ marks[other]) - 0.5 * (marks[one] & marks[other])) @ weights
        )

    return person


def coordination(pool):
    """How lopsided the arms are, and how well an arm keeps time with the opposite leg."""
    hips = pool.path("hips")
    left, right, foot = (
        (pool.path(name) - hips)[..., 0] for name in ("left hand", "right hand", "left foot")
    )
    lopsided = np.abs(np.log(left.std(axis=1) / right.std(axis=1)))
    in_time = [np.corrcoef(arm, leg)[0, 1] for arm, leg in zip(right, foot, strict=True)]
    return by_features(standardised(lopsided, np.array(in_time)))


def camps(pool):
    """Some go by where the hand ends, others by how far the elbow travels for the hand's; gaps saturate."""
    hand = pool.path("hand")
    effort = np.log(strides(pool.path("elbow")).sum(axis=1) / strides(hand).sum(axis=1))
    views = [hand[:, -1] / length(hand[:, -1].std(axis=0)), standardised(effort)]

    def person(rng):
        own = views[int(rng.random() < 0.4)]
        return lambda one, other: 1 - np.exp(-length(own[one] - own[other]))

    return person


TUNING = {
    "time-warping": (movements.jaco, time_warping),
    "frechet": (movements.panda, frechet),
    "form": (movements.flights, form),
    "ratios": (movements.jaco, ratios),
    "timing": (movements.flights, timing),
    "curls": (movements.strokes, curls),
    "events": (movements.panda, events),
    "posture": (movements.walkers, posture),
    "sides": (movements.panda, sides),
    "prototypes": (movements.flights, prototypes),
    "striking": (movements.jaco, striking),
    "first-things-first": (movements.strokes, first_things_first),
}
# The learner was never run on these until its design and settings were final.
HELD_OUT = {
    "outline": (movements.jaco, outline),
    "headings": (movements.strokes, headings),
    "legibility": (movements.panda, legibility),
    "coordination": (movements.walkers, coordination),
    "checklist": (movements.flights, checklist),
    "camps": (movements.jaco, camps),
}
UNSUITED = TUNING | HELD_OUT
