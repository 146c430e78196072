"""Looking into an embedding: neighbours, dimensions, one person's taste, and the answers it gets wrong."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from typing import Literal, NamedTuple

import numpy as np

import learning
from learning.arrays import Floats, Ints
from learning.checks import look_up
from learning.errors import SirlError
from learning.neighbours import distances_from, least
from learning.triplets import opposite_differences
from sirl_desktop.results.cache import Cache
from sirl_desktop.results.fitting.feedback import Embed, Feedback, embedding_by
from sirl_desktop.results.methods import TRUE_FEATURES, method_names
from sirl_desktop.results.records import Origin
from sirl_desktop.results.request import Selection
from sirl_desktop.results.snapshot import take_snapshot
from sirl_desktop.study.answers import AnswerSet, Entry
from sirl_desktop.study.folder import Study


class Exhibit(NamedTuple):
    """A trajectory to show, and why."""

    trajectory: int
    caption: str
    part: Literal["given", "like", "unlike"]


@dataclass(frozen=True, eq=False)
class Space:
    """The pool under one encoder, or under the true features."""

    label: str
    points: Floats  # (n, dimensions)
    origin: Origin | None = None
    noun: str = "trajectory"
    stale: bool = False
    left_out: tuple[int, ...] = ()  # by the script. They are never picked to be shown
    embedding: Callable[[], Embed | None] = lambda: None  # of corrected movements; an encoder is read on use

    @cached_property
    def kept(self) -> Ints:
        return np.delete(np.arange(len(self.points)), self.left_out)

    def distances(self, trajectory: int) -> Floats:
        return distances_from(self.points, self._checked(trajectory))

    def neighbours(self, trajectory: int, count: int) -> tuple[list[int], list[int]]:
        """The nearest and the farthest others, the most extreme first."""
        distances, others = self.distances(trajectory), self.kept[self.kept != trajectory]
        return least(distances, others, count), least(-distances, others, count)

    def _checked(self, trajectory: int) -> int:
        if not 0 <= trajectory < len(self.points):
            raise SirlError(f"There is no {self.noun} {trajectory}. Use 0 to {len(self.points) - 1}.")
        return trajectory

    def walk(self, dimension: int, steps: int = 5) -> list[int]:
        """Trajectories from low to high on one dimension, from 0, and as typical as can be on the others."""
        if not 0 <= dimension < self.points.shape[1]:
            raise SirlError(f"There is no dimension {dimension + 1}. Use 1 to {self.points.shape[1]}.")
        points = self.points[self.kept]
        scaled = (points - points.mean(axis=0)) / np.maximum(points.std(axis=0), 1e-12)
        # The other dimensions count by their own size, so that one with next to no spread cannot dominate.
        rest = np.delete(points - points.mean(axis=0), dimension, axis=1)
        unusual = np.einsum("nd,nd->n", rest, rest) / max(points.var(axis=0).max(), 1e-24)
        levels = np.quantile(scaled[:, dimension], np.linspace(0.02, 0.98, steps))
        costs = (unusual + 25 * (scaled[:, dimension] - level) ** 2 for level in levels)
        return [int(self.kept[each.argmin()]) for each in costs]

    def rewards(self, answers: AnswerSet, session: str) -> Floats:
        """(n,) the Bayesian linear reward from one session's preferences, ratings and corrections."""
        feedback = Feedback.of(answers.given_by(session))
        embed = self.embedding() if feedback.corrected else None
        comparisons = feedback.on(self.points, embed)
        if not len(comparisons.pairs):
            raise SirlError("This participant has no preference answers that results use.")
        scores = learning.fit_reward(*comparisons[:3]).score(self.points)
        return np.asarray(scores - scores.mean())

    def best_and_worst(self, answers: AnswerSet, session: str, count: int = 3) -> tuple[list[int], list[int]]:
        rewards = self.rewards(answers, session)
        return least(-rewards, self.kept, count), least(rewards, self.kept, count)

    def disagreements(self, answers: AnswerSet, count: int) -> list[tuple[Entry, int]]:
        """The similarity answers most at odds with this space, each with the trajectory that it finds odd."""
        distances = np.linalg.norm(opposite_differences(self.points[answers.triplets.T]), axis=-1)
        excess = distances[2] - distances.min(axis=0)
        entries, worst = answers.of("similarity"), least(-excess, np.flatnonzero(excess > 0), count)
        return [(entries[row], int(answers.triplets[row, distances[:, row].argmin()])) for row in worst]

    @cached_property
    def map(self) -> Floats:
        """(n, 2): the points along the two directions in which they spread most."""
        if self.points.shape[1] <= 2:
            return np.pad(self.points, ((0, 0), (0, 2 - self.points.shape[1])))
        centred = self.points - self.points[self.kept].mean(axis=0)
        kept = centred[self.kept]
        return np.asarray(centred @ np.linalg.eigh(kept.T @ kept).eigenvectors[:, :-3:-1])


def available_spaces(cache: Cache) -> dict[str, str]:
    """The label of each space, by name."""
    stored = {name: cache.latest_fit(name) for name in cache.trained_methods()}
    trained = {name: found[1].label_of(name) for name, found in stored.items() if found}
    return trained if cache.snapshot.pool.features is None else trained | {TRUE_FEATURES: "True features"}


def open_space(study: Study, selection: Selection, name: str) -> Space:
    """`name` is a trained method, or "true-features"."""
    return space_in(Cache(study, take_snapshot(study, selection)), name)


def space_in(cache: Cache, name: str) -> Space:
    snapshot, pool = cache.snapshot, cache.snapshot.pool
    space = partial(Space, noun=pool.noun, left_out=snapshot.script.leave_out)
    if name == TRUE_FEATURES:
        if pool.features is None:
            raise SirlError("This pool has no true features.")
        return space("True features", pool.features)
    look_up(dict.fromkeys([*method_names(snapshot.folder), *cache.trained_methods()]), name, "method")
    if (stored := cache.latest_fit(name)) is None:
        if name == "pca":  # it needs no answers, and takes only a moment
            encoder = learning.fit_encoder(pool.trajectories, [], times=pool.times, method=name)
            points = encoder.embed(pool.trajectories, pool.times)
            return space("PCA", points, embedding=partial(embedding_by, encoder, pool))
        snapshot.require_answers()
        raise SirlError(
            f"{name} has not been trained on {snapshot.selection.label} yet. `sirl train` does that."
        )
    fit, origin = stored

    def embedding() -> Embed | None:
        file = cache.encoder_file(name)
        return embedding_by(learning.load_encoder(file) if file.exists() else None, pool)

    return space(
        origin.label_of(name), fit.embeddings, origin, stale=not cache.is_current(origin), embedding=embedding
    )


def neighbour_rows(spaces: Sequence[Space], trajectory: int) -> list[list[Exhibit]]:
    """Fig. 5.1 and 5.4: a row of the two nearest over one of the farthest; or, to compare, a row a space."""
    rows = []
    for space in spaces:
        nearest, farthest = space.neighbours(trajectory, 2)
        given = Exhibit(
            trajectory, space.label if len(spaces) > 1 else f"{space.noun.capitalize()} {trajectory}", "given"
        )
        distances = space.distances(trajectory)
        near = [Exhibit(each, f"Near: {each}, at {distances[each]:.2g}", "like") for each in nearest]
        far = [Exhibit(each, f"Far: {each}, at {distances[each]:.2g}", "unlike") for each in farthest]
        rows += [[given, *near, *far]] if len(spaces) > 1 else [[given, *near], [given, *far]]
    return rows
