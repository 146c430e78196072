"""Numbers, counts and lists as a sentence needs them."""

from collections.abc import Iterable

from learning.worlds.pool import Pool
from sirl_desktop.results.statistics import Estimate

NOTHING = "–"


def number(value: float | None, form: str) -> str:
    return NOTHING if value is None else format(value, form)


def p_text(p: float | None) -> str:
    """For a table's cell."""
    return "< 0.001" if p is not None and p < 0.001 else number(p, ".3f")


def p_phrase(p: float) -> str:
    """Such as "p = 0.012" or "p < 0.001"."""
    return "p < 0.001" if p < 0.001 else f"p = {p:.3f}"


def with_unit(value: float, unit: str) -> str:
    """Such as "0.42 m" or "35°"."""
    digits = f"{value:,.0f}" if abs(value) >= 99.5 else f"{value:.2g}"
    return f"{digits}{unit}" if unit in ("", "°", "%") else f"{digits} {unit}"


def counted(count: int, noun: str, nouns: str = "") -> str:
    """Such as "1 person" or "1,200 answers"."""
    return f"1 {noun}" if count == 1 else f"{count:,} {nouns or noun + 's'}"


def listed(items: Iterable[str]) -> str:
    """Such as "a, b and c"."""
    *most, last = items
    return f"{', '.join(most)} and {last}" if most else last


def sentence_case(text: str) -> str:
    """Unlike `str.capitalize`, this leaves the letters of names alone."""
    return text[:1].upper() + text[1:]


def plural(pool: Pool) -> str:
    return "states" if pool.noun == "state" else "trajectories"


def duration(seconds: float | None) -> str:
    if seconds is None:
        return NOTHING
    if seconds < 90:
        return f"{seconds:.0f} s"
    return f"{seconds / 60:.0f} min" if seconds < 5400 else f"{seconds / 3600:.1f} h"


def percent_with_interval(estimate: Estimate) -> str:
    low, high = estimate.bounds
    return f"{estimate.value:.0%} (95% interval {100 * low:.0f} to {high:.0%})"
