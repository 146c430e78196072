"""How much of a run is done, and how long the rest will take."""

import threading
from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass

from learning.experiments.measurements import Measurement, Source
from learning.experiments.measures import MEASURES
from learning.experiments.plan import Plan
from learning.experiments.worlds import WORLDS

# Rough seconds on one processor core. Only their proportions matter, and only until a kind has been timed.
STEP_SECONDS, SECONDS_PER_WEIGHT_AND_ROW, ROWS_WORTH_OF_ADAM = 2e-5, 1.5e-11, 100
OTHER_FIT_SECONDS, OTHER_MEASURE_SECONDS = 1.0, 0.02
SECONDS_BEFORE_FORECAST = 3.0


@dataclass(frozen=True)
class Piece:
    kind: Hashable  # pieces of one kind take equally long for their size
    size: float


def _training(steps: int, rows: int, weights: int) -> float:
    return steps * (STEP_SECONDS + SECONDS_PER_WEIGHT_AND_ROW * weights * (rows + ROWS_WORTH_OF_ADAM))


def fitting_piece(plan: Plan, sources: Sequence[Source], inputs: int) -> Piece:
    world, method = sources[0].world, sources[0].method
    hidden, settings = plan.scales[world].hidden_units, plan.encoder_settings(world, method)
    steps = sum(value for name, value in settings.items() if name.endswith("epochs") and type(value) is int)
    each = 2 * _training(steps, 128, hidden * (inputs + hidden)) if steps else OTHER_FIT_SECONDS
    return Piece((world, method), len(sources) * each)


def measuring_piece(plan: Plan, measurement: Measurement, inputs: int) -> Piece:
    scale = plan.scales[measurement.source.world]
    weights = scale.hidden_units * (
        scale.hidden_units + (0 if measurement.frozen else inputs + scale.hidden_units)
    )
    each = _training(scale.steps(scale.reward_epochs), 2 * min(measurement.amount, 64), weights)
    size = OTHER_MEASURE_SECONDS + MEASURES[measurement.measure].networks(scale) * each
    if MEASURES[measurement.measure].rolls_out:
        size += OTHER_FIT_SECONDS + (scale.rollouts or 0) * WORLDS[measurement.source.world].rollout_seconds
    return Piece((measurement.source.world, measurement.measure, measurement.frozen), size)


class Forecast:
    """Workers tell it what they got done in how long; it corrects the guessed sizes by that."""

    def __init__(self, pieces: Sequence[Piece], workers: int, clock: Callable[[], float]) -> None:
        self._left: dict[Hashable, float] = {}
        for piece in pieces:
            self._left[piece.kind] = self._left.get(piece.kind, 0) + piece.size
        self._whole, self._workers, self._clock = sum(self._left.values()), workers, clock
        self._done, self._seconds = dict.fromkeys(self._left, 0.0), dict.fromkeys(self._left, 0.0)
        self._lock = threading.Lock()

    def start(self, piece: Piece) -> Callable[[float], tuple[float, float | None]]:
        """Returns a function from the piece's fraction done to the run's, and the seconds left if known."""
        reached, then = 0.0, self._clock()

        def advance(fraction: float) -> tuple[float, float | None]:
            nonlocal reached, then
            gained, now = max(fraction - reached, 0), self._clock()
            with self._lock:
                self._left[piece.kind] -= gained * piece.size
                self._done[piece.kind] += gained * piece.size
                self._seconds[piece.kind] += now - then
                reached, then = reached + gained, now
                return min(sum(self._done.values()) / self._whole, 1.0), self._seconds_left()

        return advance

    def _seconds_left(self) -> float | None:
        done, seconds = sum(self._done.values()), sum(self._seconds.values())
        if seconds < SECONDS_BEFORE_FORECAST or not done:
            return None
        # Each kind starts from a few seconds' worth of the common pace, so that one slow start moves little.
        prior = SECONDS_BEFORE_FORECAST
        pace = {k: (self._seconds[k] + prior) / (self._done[k] + prior * done / seconds) for k in self._left}
        return max(sum(left * pace[kind] for kind, left in self._left.items()), 0) / self._workers
