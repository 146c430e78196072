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
_WITH_UNIT = re.compile(rf"(.+?)(?:_?[(\[]([^()\[\]\d]*)[)\]]|_({'|'.join(UNITS)}))")


def folded(name: str) -> str:
    """Letter case does not count, and a space or a hyphen is an underscore."""
    plain = unicodedata.normalize("NFKC", name).casefold().replace("\u200b", "").replace("\ufeff", "")
    return re.sub(r"[\s_-]+", "_", plain.strip().lstrip("#%").rstrip(":*").strip())


def bare(name: str) -> str:
    """A folded name without its unit: `q1` for `q1_(deg)` and `q1_deg`."""
    found = _WITH_UNIT.fullmatch(name)
    return found[1] if found else name


def stated_unit(name: str) -> str | None:
    found = _WITH_UNIT.fullmatch(name)
    return UNITS.get(found[2] or found[3]) if found else None


def natural(name: str) -> list[str | int]:
    """A sort key that puts `run2` before `run10`."""
    return [
        int(part) if odd % 2 else part for odd, part in enumerate(re.split(r"([0-9]{1,30})", name.lower()))
    ]


def listed(names: Iterable[str], most: int = 30) -> str:
    names = list(names)
    return ", ".join(names[:most]) + f" and {len(names) - most:,} more" * (len(names) > most)
