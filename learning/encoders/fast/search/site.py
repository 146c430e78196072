"""Where a move is made: a fitted structure, the candidates, and one of the structure's dimensions."""

from dataclasses import dataclass
from functools import cached_property

from learning.encoders.fast.candidates.library import Library
from learning.encoders.fast.inference.parts import Part
from learning.encoders.fast.inference.posterior import Posterior
from learning.encoders.fast.search.edits import Without
from learning.encoders.fast.search.slot import Slot
from learning.encoders.fast.settings import FastSettings


@dataclass(frozen=True)
class Site:
    posterior: Posterior
    library: Library
    dimension: int  # the one to edit, or else the next to be opened

    @property
    def settings(self) -> FastSettings:
        return self.library.settings

    @property
    def has_room(self) -> bool:
        """Whether another dimension may be opened."""
        return len(self.posterior.embedding) < self.settings.dimensions

    @cached_property
    def parts(self) -> list[Part]:
        return self.posterior.parts_of(self.dimension)

    @cached_property
    def slot(self) -> Slot:
        return Slot(self.posterior)

    @cached_property
    def removals(self) -> list[Without]:
        """The dimension as it is, then without each of its parts, and last without any of them."""
        groups = [[], *([part] for part in self.parts)]
        if len(self.parts) > 1:
            groups.append(self.parts)
        return [Without(self.posterior, group) for group in groups]
