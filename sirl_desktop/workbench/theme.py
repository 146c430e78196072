"""The workbench's light and dark themes."""

from PySide6.QtCore import Qt
from PySide6.QtGui import QColor, QGuiApplication, QPalette
from PySide6.QtWidgets import QApplication, QWidget

from learning.resources import resource

THEMES = ("system", "light", "dark")
_Role = QPalette.ColorRole
# Each role has its light colour, then its dark one.
_COLOURS = {
    _Role.Window: ("#f4f6f9", "#1c2128"),
    _Role.Base: ("#ffffff", "#252b34"),
    _Role.AlternateBase: ("#e9edf2", "#161a20"),
    _Role.Button: ("#ffffff", "#303844"),
    _Role.Mid: ("#c5ccd6", "#454f5e"),
    _Role.PlaceholderText: ("#566173", "#a0aab9"),
    _Role.Highlight: ("#2f5bd3", "#3f6be0"),
    _Role.Link: ("#2f5bd3", "#8fb0ff"),
    _Role.HighlightedText: ("#ffffff", "#ffffff"),
    **dict.fromkeys((_Role.WindowText, _Role.Text, _Role.ButtonText), ("#1b2330", "#e8ecf2")),
}


def apply_theme(window: QWidget, theme: str) -> None:
    system_is_dark = QGuiApplication.styleHints().colorScheme() == Qt.ColorScheme.Dark
    dark = theme == "dark" or (theme == "system" and system_is_dark)
    palette = QPalette(QColor(_COLOURS[_Role.Window][dark]))
    for role, colours in _COLOURS.items():
        palette.setColor(role, QColor(colours[dark]))
    for role in (_Role.WindowText, _Role.Text, _Role.ButtonText):
        palette.setColor(QPalette.ColorGroup.Disabled, role, QColor("#8a94a3"))
    QApplication.setPalette(palette)
    window.setStyleSheet(resource("workbench.qss").read_text(encoding="utf-8"))
