"""How much of a run is done, and how long the rest will take."""

import threading
from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass

from learning.experiments.measurements import EncoderSpec, Measurement
from learning.experiments.measures import MEASURES
from learning.experiments.plan import Plan
from learning.experiments.worlds import WORLDS

# Rough seconds on one processor core. Only their proportions matter, and only until a kind has been timed.
STEP_SECONDS, SECONDS_PER_WEIGHT_AND_ROW, ADAM_OVERHEAD_ROWS = 2e-5, 1.5e-11, 100
OTHER_FIT_SECONDS, OTHER_MEASURE_SECONDS = 1.0, 0.02
SECONDS_BEFORE_FORECAST = 3.0


@dataclass(frozen=True)
class WorkItem:
    kind: Hashable  # items of one kind are assumed to take equally long per unit of size
    size: float  # guessed seconds


def _training_seconds(steps: int, rows: int, weights: int) -> float:
    return steps * (STEP_SECONDS + SECONDS_PER_WEIGHT_AND_ROW * weights * (rows + ADAM_OVERHEAD_ROWS))


def fitting_work(plan: Plan, specs: Sequence[EncoderSpec], inputs: int) -> WorkItem:
    world, method = specs[0].world, specs[0].method
    hidden, settings = plan.scales[world].hidden_units, plan.encoder_settings(world, method)
    steps = sum(value for name, value in settings.items() if name.endswith("epochs") and type(value) is int)
    each = 2 * _training_seconds(steps, 128, hidden * (inputs + hidden)) if steps else OTHER_FIT_SECONDS
    return WorkItem((world, method), len(specs) * each)


def measuring_work(plan: Plan, measurement: Measurement, inputs: int) -> WorkItem:
    scale = plan.scales[measurement.spec.world]
    weights = scale.hidden_units * (
        scale.hidden_units + (0 if measurement.frozen else inputs + scale.hidden_units)
    )
    each = _training_seconds(scale.steps(scale.reward_epochs), 2 * min(measurement.amount, 64), weights)
    size = OTHER_MEASURE_SECONDS + MEASURES[measurement.measure].networks(scale) * each
    if MEASURES[measurement.measure].rolls_out:
        size += OTHER_FIT_SECONDS + (scale.rollouts or 0) * WORLDS[measurement.spec.world].rollout_seconds
    return WorkItem((measurement.spec.world, measurement.measure, measurement.frozen), size)


class Forecast:
    """Estimates the time left from guessed sizes, corrected by how fast each kind of work really goes."""

    def __init__(self, items: Sequence[WorkItem], workers: int, clock: Callable[[], float]) -> None:
        self._left: dict[Hashable, float] = {}
        for item in items:
            self._left[item.kind] = self._left.get(item.kind, 0) + item.size
        self._whole, self._workers, self._clock = sum(self._left.values()), workers, clock
        self._done, self._seconds = dict.fromkeys(self._left, 0.0), dict.fromkeys(self._left, 0.0)
        self._lock = threading.Lock()

    def start(self, item: WorkItem) -> Callable[[float], tuple[float, float | None]]:
        """Returns a callback from the item's fraction done to the whole run's, and the seconds left."""
        reached, then = 0.0, self._clock()

        def advance(fraction: float) -> tuple[float, float | None]:
            nonlocal reached, then
            gained, now = max(fraction - reached, 0), self._clock()
            with self._lock:
                self._left[item.kind] -= gained * item.size
                self._done[item.kind] += gained * item.size
                self._seconds[item.kind] += now - then
                reached, then = reached + gained, now
                return min(sum(self._done.values()) / self._whole, 1.0), self._seconds_left()

        return advance

    def _seconds_left(self) -> float | None:
        done, seconds = sum(self._done.values()), sum(self._seconds.values())
        if seconds < SECONDS_BEFORE_FORECAST or not done:
            return None
        # Each kind's pace is shrunk towards the overall pace, so that one slow start changes little.
        prior = SECONDS_BEFORE_FORECAST
        pace = {k: (self._seconds[k] + prior) / (self._done[k] + prior * done / seconds) for k in self._left}
        return max(sum(left * pace[kind] for kind, left in self._left.items()), 0) / self._workers
