"""What the columns of a table of answers mean, and which of the others cannot safely be passed over."""

from collections.abc import Collection
from typing import NamedTuple

from sirl_desktop.exchange.answers.labels import MISSING, whole_number
from sirl_desktop.study.store.records import ComparisonKind

TIE = ("tie", "tied", "ties", "is_tie", "equal", "about_equal")
COUNT = ("count", "counts", "votes")
# Columns of 0 and 1 that give a row's role.
ROLE_FLAGS = {f"{start}{role}": role for role in ("practice", "catch", "repeat") for start in ("", "is_")}
_OPTIONAL = {"participant", "role", "kind", "session_kind", "scenario", "condition", "response_seconds"}
_EXPORTED = {"session_kind", "phase", "position", "chosen_by"}  # by these an export's own tables are known
_ITEMS: dict[ComparisonKind, tuple[str, ...]] = {
    "similarity": ("similar_a", "similar_b", "odd"),
    "preference": ("preferred", "other"),
}
_TRUTH = {
    "true": True,
    "t": True,
    "yes": True,
    "y": True,
    "false": False,
    "f": False,
    "no": False,
    "n": False,
}
# Words that say that a row is no ordinary answer, as a cell or as the name of a column of 0 and 1.
_SET_APART = {"practice", "training", "catch", "attention", "tie", "tied", "skip", "skipped", "undone"}
_SET_APART |= {"exclude", "excluded", "invalid", "discard", "discarded", "rejected", "timeout", "warmup"}
_KEPT = {"valid", "include", "included", "keep", "used"}

ANCHORED = (
    "holds anchored triplets, as Salmon and NEXT collect them: which of two is nearer to a given head. "
    "That is a different question from which two of three are most alike. It does not say that the loser is "
    "the odd one, so renaming the columns would claim more than was answered. Nothing was imported."
)
_ANCHORS = {"head", "center", "centre", "target_center", "index_center", "anchor", "reference"}
_OUTCOMES = {"winner", "target_winner", "index_winner", "answer", "positive", "near", "closer"}


class Layout(NamedTuple):
    kind: ComparisonKind
    items: tuple[str, ...]  # the columns of trajectories: the odd one last, or the preferred one first
    votes: tuple[str, ...]  # or else, for each of `items`, the column that counts its votes as the odd one
    exported: bool
    unread: list[str]


def layout_of(columns: Collection[str]) -> Layout | None:
    """None if these are not the columns of a table of answers."""
    names = set(columns)
    kinds = [kind for kind, items in _ITEMS.items() if names.issuperset(items)]
    voted = tuple(name for name in columns if f"odd_{name}" in names)
    if len(kinds) == 1 and not names.isdisjoint({"participant", *COUNT}):
        kind, items, votes = kinds[0], _ITEMS[kinds[0]], tuple[str, ...]()
    elif not kinds and len(voted) == 3:
        kind, items, votes = "similarity", voted, tuple(f"odd_{name}" for name in voted)
    else:
        return None
    exported = names >= _EXPORTED
    read = {*items, *votes, *_OPTIONAL, *TIE, *ROLE_FLAGS, "chosen_by"}
    read |= (_EXPORTED if exported else set()) | (set() if votes else set(COUNT))
    return Layout(kind, items, votes, exported, [name for name in columns if name not in read])


def is_anchored(columns: Collection[str]) -> bool:
    return not (_ANCHORS.isdisjoint(columns) or _OUTCOMES.isdisjoint(columns))


def truth(cell: str) -> bool | None:
    """A missing value is false. None is for a cell that says neither yes nor no."""
    if cell.lower() in MISSING:
        return False
    number = whole_number(cell)
    return bool(number) if number in (0, 1) else _TRUTH.get(cell.lower())


def sets_apart(column: str, cell: str) -> bool:
    """Whether a cell of a column that is not read says that its row is no ordinary answer."""
    words = set(column.split("_"))
    if cell.lower() in _SET_APART:
        return True
    if words & _SET_APART:
        return truth(cell) is True
    return bool(words & _KEPT) and cell.lower() not in MISSING and truth(cell) is False
