"""Everything that one fit may use to explain its answers: a stock of candidates, and what it adds to them."""

from collections.abc import Hashable, Sequence
from itertools import product

import numpy as np

from learning.arrays import Floats, Ints
from learning.encoders.fast.candidates.signals import CandidateSignal
from learning.encoders.fast.candidates.stock import Stock
from learning.encoders.fast.candidates.views import View
from learning.encoders.fast.features.terms import Term
from learning.encoders.fast.inference.blocks import Learned
from learning.encoders.fast.inference.gaps import Gaps
from learning.encoders.fast.inference.likelihood import Answers
from learning.encoders.fast.inference.parts import Part


class Library:
    def __init__(self, stock: Stock, answers: Answers, rng: np.random.Generator) -> None:
        self.stock, self.answers, self.rng = stock, answers, rng
        self.settings, self.motion, self.channels = stock.settings, stock.motion, stock.channels
        self.outputs = stock.outputs.fork()
        self.catalogue = catalogue = stock.catalogue.fork(self.outputs)
        wide = [view.values for view, _ in stock.wide]
        self.gaps = Gaps(answers, wide, lambda: catalogue.values, catalogue.room)
        self._joined: set[Hashable] = set()

    @property
    def view_log_priors(self) -> Floats:
        """(views,) of the stock's wide views, and then of the rows of the catalogue."""
        return np.append(np.log([prior for _, prior in self.stock.wide]), self.catalogue.log_priors)

    def view(self, index: int) -> View:
        """The views are numbered as in `view_log_priors`."""
        if index < len(self.stock.wide):
            return self.stock.wide[index][0]
        block = self.catalogue.block(index - len(self.stock.wide))
        return View(block.mix, block.columns - block.columns.mean())

    def joined(self, parts: Sequence[Part], rows: Ints) -> Ints:
        """New catalogue rows: each length in these parts, extended by the signal of a promising row.

        Where no points are named, this builds up points whose coordinates are not neighbours.
        """
        added: list[Ints] = [np.zeros(0, np.intp)]
        if not self.stock.guesses_points:
            return added[0]
        own = [
            (term.signal, part.block.log_prior)
            for part in parts
            for term in part.terms
            if term.reading == "length" and not isinstance(part.block, Learned)
        ]
        others = [
            (term.signal, self.catalogue.log_priors[row])
            for row in rows
            if isinstance(term := self.catalogue.sources[row], Term) and term.reading == "length"
        ]
        for (one, first), (other, second) in product(own, own + others[: self.settings.most_joined]):
            key = frozenset([(*one.channels, one.order), (*other.channels, other.order)])
            apart = not np.isin(one.channels, other.channels).any()
            if apart and one.order == other.order and key not in self._joined and np.isfinite(second):
                self._joined.add(key)
                # The second half had to suit the first, so it costs less than a fresh guess.
                prior = np.exp(min(first, second) + max(first, second) / 4)
                added.append(self.catalogue.scout(CandidateSignal(one.stacked(other), "length", prior)))
        return np.concatenate(added)

    def few_channels(self, parts: Sequence[Part]) -> tuple[int, ...]:
        """The channels of the terms in these parts that read two points at most, or none if they are many."""
        signals = [term.signal for part in parts for term in part.terms if len(term.signal.channels) <= 6]
        used = {int(each) for signal in signals for each in signal.channels if self.channels.spread[each]}
        return tuple(sorted(used)) if len(used) <= self.settings.correction_channels else ()
