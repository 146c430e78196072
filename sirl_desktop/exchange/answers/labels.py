"""What the cells of a table of answers stand for: trajectories, and the names of conditions and scenarios."""

import re
from collections.abc import Iterable, Sequence
from decimal import Decimal

from learning.errors import SirlError
from sirl_desktop.exchange.tables.names import listed
from sirl_desktop.study.store.records import participant_key as spelling_key

# How R, pandas, SQL and Excel write a missing value. "None" is not among them: it may name a condition.
MISSING = frozenset({"", "na", "n/a", "#n/a", "<na>", "nan", "null"})


class Trajectories:
    """Reads cells as indices into the pool or, with `by_id`, as the trajectories' names.

    Where `by_id` is None they are read as indices, and `require_unambiguous` must be called afterwards.
    """

    def __init__(self, source_ids: Sequence[str], by_id: bool | None) -> None:
        self._ids, self._by_id = source_ids, by_id
        self._named = {spelling_key(name): index for index, name in enumerate(source_ids)}
        self._named |= {name: index for index, name in enumerate(source_ids)}
        self._numbered = _by_own_number(source_ids)
        self._indices_read: set[int] = set()

    def index(self, column: str, cell: str) -> int:
        number = whole_number(cell)
        if self._by_id:
            for found in (self._named.get(cell), self._named.get(spelling_key(cell))):
                if found is not None:
                    return found
            if number in self._numbered:
                return self._numbered[number]
            raise ValueError(f"{column} is {cell[:40]!r}, which is none of the pool's {listed(self._ids, 3)}")
        if number is None or number >= len(self._ids):
            raise ValueError(
                f"{column} is {cell[:40]!r}, and this pool's trajectories count from 0 to "
                f"{len(self._ids) - 1}. If the table has their names, add --source-ids"
            )
        self._indices_read.add(number)
        return number

    def require_unambiguous(self, source: str) -> None:
        """Raises if the numbers that were read as indices could as well be other trajectories' names."""
        read, self._indices_read = self._indices_read, set()
        if self._by_id is not None or not read <= self._numbered.keys():
            return
        if differing := [number for number in sorted(read) if self._numbered[number] != number]:
            number = differing[0]
            raise SirlError(
                f"In {source}, {number} could be the trajectory named {self._ids[self._numbered[number]]}, "
                f"or the one at index {number}, which is named {self._ids[number]}. Say which: add "
                "--source-ids for names, or --indices for positions from 0. Nothing was imported."
            )


def _by_own_number(source_ids: Sequence[str]) -> dict[int, int]:
    """Each trajectory's index by the number in its name, such as 7 for `7` or `demo_07`."""
    found = [re.search(r"([0-9]{1,9})[^0-9]*$", name) for name in source_ids]
    numbered = {int(each[1]): index for index, each in enumerate(found) if each}
    if len(numbered) == len(source_ids):
        return numbered
    return {int(name): index for index, name in enumerate(source_ids) if re.fullmatch("[0-9]{1,9}", name)}


class Names:
    """Gives every spelling of a condition or scenario, in whatever letter case, one name."""

    def __init__(self, known: Iterable[str]) -> None:
        self._exact = list(known)
        self._names = {spelling_key(name): name for name in reversed(self._exact)}

    def of(self, cell: str) -> str | None:
        """The study's own spelling, or else the first that was met. It is None for a missing value."""
        if cell in self._exact:
            return cell
        key = spelling_key(cell)
        if key in MISSING and key not in self._names:
            return None
        return self._names.setdefault(key, cell)


def whole_number(cell: str) -> int | None:
    """Reads 2, 2.0 and 2.000000e+00. It refuses 2.000, which is two thousand in much of Europe."""
    if found := re.fullmatch(r"(\d{1,9})([.,]00?|\.0{4,})?", cell):
        return int(found[1])
    # `numpy.savetxt` writes every digit. A spreadsheet's 1.23E+03 may have been 1234.
    if found := re.fullmatch(r"\d(?:\.(\d+))?[eE]\+0?(\d)", cell):
        value = Decimal(cell)
        if len(found[1] or "") >= int(found[2]) and value == int(value):
            return int(value)
    return None
