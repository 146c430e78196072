"""Reads a key press as the same shortcut on every keyboard layout."""

import sys

from PySide6.QtCore import Qt
from PySide6.QtGui import QKeyEvent

Key = Qt.Key
# The keys that have a shortcut, by their place on a US keyboard. A PC numbers the places by scan code,
# and a Mac by the kVK_ANSI constants of its Events.h.
_SHORTCUTS = (Key.Key_1, Key.Key_2, Key.Key_3, Key.Key_4, Key.Key_Q, Key.Key_R, Key.Key_O, Key.Key_P)
_BY_SCAN_CODE = dict(zip((0x02, 0x03, 0x04, 0x05, 0x10, 0x13, 0x18, 0x19), _SHORTCUTS, strict=True))
_BY_MAC_CODE = dict(zip((0x12, 0x13, 0x14, 0x15, 0x0C, 0x0F, 0x1F, 0x23), _SHORTCUTS, strict=True))
_XKB_OFFSET = 8  # X11 and Wayland add this to a scan code


def shortcut_key(event: QKeyEvent, platform: str = sys.platform) -> int:
    """Returns the `Qt.Key` that the press stands for.

    A Latin letter, a digit or a named key such as Enter stands for itself, since that is what is printed
    on it. Any other character, such as the French é or the Russian щ, stands for the US key in its place.
    """
    key = event.key()
    if Key.Key_A <= key <= Key.Key_Z or Key.Key_0 <= key <= Key.Key_9 or key >= Key.Key_Escape:
        return key
    if platform == "darwin":
        return _BY_MAC_CODE.get(event.nativeVirtualKey(), key)
    offset = 0 if platform == "win32" else _XKB_OFFSET
    return _BY_SCAN_CODE.get(event.nativeScanCode() - offset, key)
