"""Every view's squared distances within the queries, by which views are sifted and then tried."""

from collections.abc import Callable, Sequence

import numpy as np

from learning.arrays import Floats, Ints
from learning.encoders.fast.inference.likelihood import Answers


class Gaps:
    """The `wide` views (k, n) are numbered first, and then the rows of `single()`, which may grow to `room`.

    Where answers are many, an evenly spaced sample of them does the sifting. Views are always tried on all.
    """

    def __init__(
        self, answers: Answers, wide: Sequence[Floats], single: Callable[[], Floats], room: int
    ) -> None:
        self._answers, self._wide, self._single = answers, wide, single
        self._stride, self._sample = answers.stride, answers.sample
        # Pages of memory that stay empty cost nothing, so the array starts at its full size.
        self._sampled = np.empty((len(wide) + room, *self._sample.triplets.shape), np.float32)
        self._filled = len(wide)
        self._exact: dict[int, Floats] = {}
        for index, values in enumerate(wide):
            self._sampled[index] = _summed(self._sample, values)

    def slopes(self, gradient: Floats) -> Floats:
        """(views,) the log likelihood's slope by each view's weight, from its `gradient` (3, m)."""
        squares, sampled = self._brought_up_to_date(), gradient[:, :: self._stride].astype(np.float32)
        return np.asarray(self._stride * (squares.reshape(len(squares), -1) @ sampled.ravel()))

    def of(self, views: Ints) -> Floats:
        """(views, 3, m)."""
        if self._stride == 1:
            return self._brought_up_to_date()[views]
        squares = np.empty((len(views), *self._answers.triplets.shape), np.float32)
        for place, index in enumerate(views.tolist()):
            if index not in self._exact:
                row = index - len(self._wide)
                values = self._wide[index] if row < 0 else self._single()[row, None]
                self._exact[index] = _summed(self._answers, values)
            squares[place] = self._exact[index]
        return squares

    def _brought_up_to_date(self) -> Floats:
        # Rows are added one at a time, but their differences are quicker to take many at once.
        while len(values := self._single()[self._filled - len(self._wide) :][:32]):
            rows = slice(self._filled, self._filled + len(values))
            np.square(self._sample.differences(values).swapaxes(0, 1), out=self._sampled[rows])
            self._filled = rows.stop
        return self._sampled[: self._filled]


def _summed(answers: Answers, values: Floats) -> Floats:
    """(3, m) the squared distances by `values` (k, n)."""
    differences = answers.differences(values.astype(np.float32, copy=False))
    return np.asarray(np.einsum("pkm,pkm->pm", differences, differences))
