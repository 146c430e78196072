"""The printed figures of each size, joined into the tables of docs/performance.md."""

import re

_LINE = re.compile(r"(.+?) {2,}([\d.e+-]+) m?s\b")
_BRIEF_MS = 50  # the workbench's actions that stay under this share one row


def table(part, printed):
    """`printed` has the lines of each size."""
    rows, unit = {}, "s" if part == "commands" else "ms"
    for size, lines in printed.items():
        for name, value in (found.groups() for found in map(_LINE.match, lines) if found):
            rows.setdefault(name, {})[size] = float(value)
    if part == "workbench":
        brief = [rows.pop(name) for name in list(rows) if max(rows[name].values()) < _BRIEF_MS]
        longest = {size: max((row.get(size, 0) for row in brief), default=0) for size in printed}
        rows[f"The longest of {len(brief)} other actions"] = longest
    lines = [[unit, *(f"`{size}`" for size in printed)], ["---"] * (len(printed) + 1)]
    lines += [[name, *(_rounded(row.get(size)) for size in printed)] for name, row in rows.items()]
    return "\n".join(f"| {' | '.join(line)} |" for line in lines)


def _rounded(value):
    return "" if value is None else f"{value:.2g}" if value < 10 else f"{value:,.0f}"
