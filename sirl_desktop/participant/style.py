"""The look of everything that a participant sees."""

from learning.resources import resource


def style_sheet() -> str:
    """Qt finds a style sheet's pictures only by their full paths, so this fills those in."""
    text = resource("participant.qss").read_text(encoding="utf-8")
    return text.replace("tick.svg", resource("tick.svg").as_posix())
