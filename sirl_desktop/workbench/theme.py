"""Light and dark."""

from PySide6.QtCore import Qt
from PySide6.QtGui import QColor, QGuiApplication, QPalette
from PySide6.QtWidgets import QApplication, QWidget

THEMES = ("system", "light", "dark")
_Role = QPalette.ColorRole
# Light, then dark.
_COLOURS = {
    _Role.Window: ("#f4f6f9", "#1c2128"),
    _Role.Base: ("#ffffff", "#252b34"),
    _Role.AlternateBase: ("#e9edf2", "#161a20"),
    _Role.Button: ("#ffffff", "#303844"),
    _Role.Mid: ("#c5ccd6", "#454f5e"),
    _Role.PlaceholderText: ("#566173", "#a0aab9"),
    _Role.Highlight: ("#2f5bd3", "#3f6be0"),
    _Role.HighlightedText: ("#ffffff", "#ffffff"),
    **dict.fromkeys((_Role.WindowText, _Role.Text, _Role.ButtonText), ("#1b2330", "#e8ecf2")),
}
_STYLE = """
QLabel#title { font-size: 20px; font-weight: 600; }
QLabel#hero { font-size: 30px; font-weight: 600; }
QLabel#heading { font-size: 14px; font-weight: 600; }
QLabel#quiet { color: palette(placeholder-text); }
QLabel#empty { color: palette(placeholder-text); font-size: 16px; padding: 40px; }
QLabel#notice { background: #fff1c2; color: #4d3900; border-radius: 6px; padding: 6px 10px; }
QLabel#problem { background: #fde3e1; color: #8c1d18; border-radius: 6px; padding: 6px 10px; }
QPushButton { background: palette(button); border: 1px solid palette(mid); border-radius: 6px; padding: 6px 14px; }
QPushButton#control { padding: 4px 8px; }
QPushButton:hover, QPushButton:focus { border-color: palette(highlight); }
QPushButton#primary, QPushButton:checked { background: palette(highlight); border-color: palette(highlight); color: white; }
QPushButton:disabled, QPushButton#primary:disabled { background: palette(window); border-color: palette(alternate-base); color: #8a94a3; }
QListWidget#navigation { background: palette(alternate-base); border: 0; padding: 10px 6px; font-size: 14px; outline: 0; }
QListWidget#navigation::item { padding: 9px 10px; border-radius: 6px; }
QListWidget#navigation::item:selected { background: palette(highlight); color: white; }
QListWidget#recent::item { padding: 7px; }
QScrollArea { border: 0; }
QHeaderView::section { background: palette(base); border: 0; border-bottom: 1px solid palette(mid); padding: 5px; font-weight: 600; }
QTableWidget { border: 1px solid palette(mid); }
"""


def apply_theme(window: QWidget, theme: str) -> None:
    system_is_dark = QGuiApplication.styleHints().colorScheme() == Qt.ColorScheme.Dark
    dark = theme == "dark" or (theme == "system" and system_is_dark)
    palette = QPalette(QColor(_COLOURS[_Role.Window][dark]))
    for role, colours in _COLOURS.items():
        palette.setColor(role, QColor(colours[dark]))
    for role in (_Role.WindowText, _Role.Text, _Role.ButtonText):
        palette.setColor(QPalette.ColorGroup.Disabled, role, QColor("#8a94a3"))
    QApplication.setPalette(palette)
    window.setStyleSheet(_STYLE)
