"""Column names: what makes two the same, and the unit that one states."""

import re
import unicodedata
from collections.abc import Iterable

_SPELLINGS = {
    "rad": "rad radian radians",
    "deg": "deg degree degrees °",
    "m": "m metre metres meter meters",
    "cm": "cm",
    "mm": "mm",
    "s": "s sec secs second seconds",
    "ms": "ms msec millis milliseconds",
    "us": "us μs usec microseconds",
    "ns": "ns nsec nanoseconds",
}
UNITS = {spelling: unit for unit, spellings in _SPELLINGS.items() for spelling in spellings.split()}
_WITH_UNIT = re.compile(rf"(.+?)(?:_?[(\[]((?!\d)[^()\[\]]*)[)\]]|_({'|'.join(UNITS)}))")


def folded(name: str) -> str:
    """One spelling of a name: in lower case, with an underscore for each space or hyphen."""
    plain = unicodedata.normalize("NFKC", name).casefold().replace("\u200b", "").replace("\ufeff", "")
    return re.sub(r"[\s_-]+", "_", plain.strip().lstrip("#%").rstrip(":*").strip())


def bare(name: str) -> str:
    """A folded name without its unit: `q1` for `q1_(deg)` and `q1_deg`."""
    found = _WITH_UNIT.fullmatch(name)
    return found[1] if found else name


def written_unit(name: str) -> str:
    """Whatever a folded name has in the place of a unit: `m/s` for `v_(m/s)`."""
    found = _WITH_UNIT.fullmatch(name)
    return (found[2] or found[3] or "") if found else ""


def stated_unit(name: str) -> str | None:
    """The unit of length, angle or time that a folded name states."""
    return UNITS.get(written_unit(name))


def natural(name: str) -> list[str | int]:
    """A sort key that puts `run2` before `run10`."""
    return [
        int(part) if odd % 2 else part for odd, part in enumerate(re.split(r"([0-9]{1,30})", name.lower()))
    ]


def listed(names: Iterable[str], most: int = 30) -> str:
    names = list(names)
    shown = ", ".join(names[:most])
    return shown if len(names) <= most else f"{shown} and {len(names) - most:,} more"
