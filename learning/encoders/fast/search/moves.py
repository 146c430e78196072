"""The table of moves. A move looks at a site and proposes edits, and its stage says when it is tried."""

from collections.abc import Callable, Iterable
from typing import Literal, NamedTuple

from learning.encoders.fast.search import corrections, directions, editing, imitation, openings
from learning.encoders.fast.search.edits import Edit
from learning.encoders.fast.search.site import Site

Stage = Literal["restate", "open", "edit", "rethink", "correct"]


class Move(NamedTuple):
    stage: Stage
    propose: Callable[[Site], Iterable[Edit]]


MOVES = {
    "imitate": Move("restate", imitation.imitate),
    "open direction": Move("restate", directions.open_direction),
    "open term": Move("open", openings.open_term),
    "open block": Move("open", openings.open_block),
    "open view": Move("open", openings.open_view),
    "drop": Move("edit", editing.drop),
    "add term": Move("edit", editing.add_term),
    "tune": Move("edit", editing.tune),
    "add block": Move("edit", editing.add_block),
    "add view": Move("edit", editing.add_view),
    "learn signal": Move("edit", editing.learn_signal),
    "split": Move("rethink", openings.split),
    "open learned length": Move("rethink", openings.open_learned_length),
    "correct": Move("correct", corrections.correct),
}
