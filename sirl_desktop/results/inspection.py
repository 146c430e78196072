"""Looking into an embedding: neighbours, dimensions, one person's taste, and the answers it gets wrong."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Literal, NamedTuple

import numpy as np

import learning
from learning.arrays import Floats, Ints
from learning.checks import look_up
from learning.encoders import ENCODERS
from learning.errors import SirlError
from learning.triplets import opposite_differences
from sirl_desktop.results.cache import Origin, embeddings_file, read_embeddings
from sirl_desktop.results.request import Selection
from sirl_desktop.study.answers import AnswerSet, Entry
from sirl_desktop.study.folder import Study

TRUE_FEATURES = "true-features"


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

    def distances(self, trajectory: int) -> Floats:
        if not 0 <= trajectory < len(self.points):
            raise SirlError(f"There is no {self.noun} {trajectory}. Use 0 to {len(self.points) - 1}.")
        offsets = self.points - self.points[trajectory]
        return np.asarray(np.sqrt(np.einsum("nd,nd->n", offsets, offsets)))

    def neighbours(self, trajectory: int, count: int) -> tuple[list[int], list[int]]:
        """The nearest and the farthest others, the most extreme first."""
        distances, others = self.distances(trajectory), np.delete(np.arange(len(self.points)), trajectory)
        return _least(distances, others, count), _least(-distances, others, count)

    def walk(self, dimension: int, steps: int = 5) -> list[int]:
        """Trajectories from low to high on one dimension, from 0, and as typical as can be on the others."""
        if not 0 <= dimension < self.points.shape[1]:
            raise SirlError(f"There is no dimension {dimension + 1}. Use 1 to {self.points.shape[1]}.")
        scaled = (self.points - self.points.mean(axis=0)) / np.maximum(self.points.std(axis=0), 1e-12)
        # The other dimensions count by their own size, so that one with next to no spread cannot dominate.
        rest = np.delete(self.points - self.points.mean(axis=0), dimension, axis=1)
        unusual = np.einsum("nd,nd->n", rest, rest) / max(self.points.var(axis=0).max(), 1e-24)
        levels = np.quantile(scaled[:, dimension], np.linspace(0.02, 0.98, steps))
        return [int(np.argmin(unusual + 25 * (scaled[:, dimension] - level) ** 2)) for level in levels]

    def rewards(self, answers: AnswerSet, session: str) -> Floats:
        """(n,) the Bayesian linear reward from one session's preferences."""
        own = AnswerSet([entry for entry in answers.entries if entry.session.uuid == session])
        if not len(own.pairs):
            raise SirlError("This participant has no preference answers that results use.")
        return learning.fit_reward(self.points, own.pairs, own.ties).score(self.points)

    def disagreements(self, answers: AnswerSet, count: int) -> list[tuple[Entry, int]]:
        """The similarity answers most at odds with this space, each with the trajectory that it finds odd."""
        distances = np.linalg.norm(opposite_differences(self.points[answers.triplets.T]), axis=-1)
        excess = distances[2] - distances.min(axis=0)
        entries, worst = answers.of("similarity"), _least(-excess, np.flatnonzero(excess > 0), count)
        return [(entries[row], int(answers.triplets[row, distances[:, row].argmin()])) for row in worst]

    @cached_property
    def map(self) -> Floats:
        """(n, 2): the points along the two directions in which they spread most."""
        if self.points.shape[1] <= 2:
            return np.pad(self.points, ((0, 0), (0, 2 - self.points.shape[1])))
        centred = self.points - self.points.mean(axis=0)
        return np.asarray(centred @ np.linalg.eigh(centred.T @ centred).eigenvectors[:, :-3:-1])


def _least(values: Floats, among: Ints, count: int) -> list[int]:
    if count < len(among):
        among = among[np.argpartition(values[among], count)[:count]]
    return list(map(int, among[np.lexsort((among, values[among]))]))


def best_and_worst(rewards: Floats, count: int = 3) -> tuple[list[int], list[int]]:
    everything = np.arange(len(rewards))
    return _least(-rewards, everything, count), _least(rewards, everything, count)


def available_spaces(study: Study, selection: Selection) -> list[str]:
    trained = [each for each in ENCODERS if embeddings_file(study, selection, each).exists()]
    return trained + [TRUE_FEATURES] * (study.pool.features is not None)


def open_space(study: Study, selection: Selection, name: str) -> Space:
    if name == TRUE_FEATURES:
        if study.pool.features is None:
            raise SirlError("This pool has no true features.")
        return Space("True features", study.pool.features, noun=study.pool.noun)
    label = look_up(ENCODERS, name, "method").label
    if (stored := read_embeddings(study, selection, name)) is None:
        selection.required_answers(study.store)
        raise SirlError(f"{name} has not been trained on {selection.label} yet. `sirl train` does that.")
    return Space(label, *stored, study.pool.noun)


def neighbour_rows(spaces: Sequence[Space], trajectory: int) -> list[list[Exhibit]]:
    """Fig. 5.1 and 5.4: a row of the two nearest over one of the farthest; or, to compare, a row a space."""
    rows = []
    for space in spaces:
        nearest, farthest = space.neighbours(trajectory, 2)
        given = Exhibit(
            trajectory, space.label if len(spaces) > 1 else f"{space.noun.capitalize()} {trajectory}", "given"
        )
        near = [Exhibit(each, f"Near: {each}", "like") for each in nearest]
        far = [Exhibit(each, f"Far: {each}", "unlike") for each in farthest]
        rows += [[given, *near, *far]] if len(spaces) > 1 else [[given, *near], [given, *far]]
    return rows
