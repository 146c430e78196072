"""Decides whether a text runs from right to left, as Hebrew, Arabic and Persian do.

Qt goes by the first letter, and so turns round a Hebrew sentence that begins with the name of pane A.
"""

import re
import unicodedata

from PySide6.QtCore import Qt

_WORD = re.compile(r"[^\W\d_]+")
_LEAST_SHARE = 1 / 3  # of the words. It is under half, because such text often holds Latin terms and keys
# A label takes its alignment from a mark. A button ignores marks, and needs the embedding.
_RIGHT_TO_LEFT = "\N{RIGHT-TO-LEFT MARK}\N{RIGHT-TO-LEFT EMBEDDING}"
_LEFT_TO_RIGHT = "\N{LEFT-TO-RIGHT MARK}\N{LEFT-TO-RIGHT EMBEDDING}"
_END = "\N{POP DIRECTIONAL FORMATTING}"


def _is_right_to_left_letter(letter: str) -> bool:
    return unicodedata.bidirectional(letter) in ("R", "AL")


def runs_right_to_left(text: str) -> bool:
    """Goes by the share of words in such a script. A lone Latin letter names a pane and does not count."""
    words = [word for word in _WORD.findall(text) if len(word) > 1 or _is_right_to_left_letter(word)]
    count = sum(_is_right_to_left_letter(word[0]) for word in words)
    return count > 0 and count >= _LEAST_SHARE * len(words)


def layout_direction(text: str) -> Qt.LayoutDirection:
    """Returns the direction for the widgets around `text`."""
    return Qt.LayoutDirection.RightToLeft if runs_right_to_left(text) else Qt.LayoutDirection.LeftToRight


def with_direction(text: str) -> str:
    """Puts invisible marks of direction around each line of plain text, where Qt could mistake it."""
    if not any(map(_is_right_to_left_letter, text)):
        return text
    start = _RIGHT_TO_LEFT if runs_right_to_left(text) else _LEFT_TO_RIGHT
    return "\n".join(start + line + _END for line in text.split("\n"))
