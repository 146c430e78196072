"""A window that shows the manual. It needs no network and no browser."""

from pathlib import Path
from typing import Any

from PySide6.QtCore import QEvent, QLoggingCategory, QSize, Qt, QUrl
from PySide6.QtGui import QDesktopServices, QImageReader, QKeySequence, QShortcut, QTextCursor, QTextDocument
from PySide6.QtWidgets import QLineEdit, QListWidget, QListWidgetItem, QTextBrowser, QWidget

from sirl_desktop.scene.widgets import button
from sirl_desktop.workbench.manual.pages import CONTENTS, manual_folder, page_html, title
from sirl_desktop.workbench.widgets.layouts import column, row, size_window

_PICTURE_WIDTH = 860
_PAGE = Qt.ItemDataRole.UserRole
_STYLE = """
h2, h3 {{ margin-top: 26px; }}
li {{ margin-bottom: 4px; }}
pre {{ background: {shade}; white-space: pre-wrap; }}
table {{ border-collapse: collapse; margin: 8px 0; }}
th, td {{ border: 1px solid {line}; padding: 4px 8px; text-align: left; }}
"""


class _Text(QTextBrowser):
    def loadResource(self, kind: int, url: QUrl | str) -> Any:
        path = Path(self.source().resolved(QUrl(url)).toLocalFile())
        if kind == QTextDocument.ResourceType.ImageResource:
            # Qt would show a picture at its full size, or shrink it without smoothing.
            reader, ratio = QImageReader(str(path)), self.devicePixelRatio()
            size = reader.size()
            reader.setScaledSize(size * (ratio * min(1, _PICTURE_WIDTH / max(1, size.width()))))
            picture = reader.read()
            picture.setDevicePixelRatio(ratio)
            self.document().addResource(kind, url, picture)  # or it is read again at every layout
            return picture
        colours = self.palette()
        style = _STYLE.format(shade=colours.alternateBase().color().name(), line=colours.mid().color().name())
        return f"<style>{style}</style>{page_html(path)}"

    def changeEvent(self, event: QEvent) -> None:
        super().changeEvent(event)
        if event.type() == QEvent.Type.PaletteChange and not self.source().isEmpty():
            self.reload()


class ManualWindow(QWidget):
    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent, Qt.WindowType.Window)
        self.setWindowTitle("Manual – SIRL Desktop")
        QLoggingCategory.setFilterRules("qt.svg=false")  # it warns of each blank in a figure's text
        self.text, self.contents = _Text(openLinks=False), QListWidget()
        self.text.setObjectName("manual")
        self.text.document().setDocumentMargin(24)
        self.contents.setFixedWidth(260)
        self.contents.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.contents.setObjectName("contents")
        for group, pages in CONTENTS.items():
            QListWidgetItem(group, self.contents).setFlags(Qt.ItemFlag.NoItemFlags)
            for page in pages:
                QListWidgetItem(f"  {title(page)}", self.contents).setData(_PAGE, page)
        self.search = QLineEdit(placeholderText="Find on this page")
        back = button("Back", self.text.backward, "control")
        back.setEnabled(False)
        side = column(row(back, self.search), self.contents)
        self.setLayout(row(side, self.text, grows=self.text, margin=10))
        size_window(self, QSize(1240, 820))
        self.text.backwardAvailable.connect(back.setEnabled)
        self.text.anchorClicked.connect(self._follow)
        self.text.sourceChanged.connect(self._point_at)
        self.contents.currentItemChanged.connect(self._choose)
        self.search.returnPressed.connect(self._find)
        QShortcut(QKeySequence.StandardKey.Find, self, self.search.setFocus)

    def open_at(self, place: str) -> None:
        """`place` is a page, perhaps with a heading, as in `results.md#dry-run`."""
        self.show()
        self.activateWindow()
        self._follow(QUrl(place))

    def _follow(self, link: QUrl) -> None:
        here = (
            QUrl.fromLocalFile(f"{manual_folder()}/") if self.text.source().isEmpty() else self.text.source()
        )
        url = here.resolved(link)
        if url.isLocalFile() and url.path().endswith(".md"):
            self.text.setSource(url, QTextDocument.ResourceType.HtmlResource)
            self.text.scrollToAnchor(url.fragment())
        else:
            QDesktopServices.openUrl(url)

    def _choose(self, item: QListWidgetItem) -> None:
        if item.data(_PAGE) != self.text.source().fileName():
            self._follow(QUrl(item.data(_PAGE)))

    def _point_at(self, url: QUrl) -> None:
        for item in map(self.contents.item, range(self.contents.count())):
            if item.data(_PAGE) == url.fileName():
                self.contents.setCurrentItem(item)

    def _find(self) -> None:
        if not self.text.find(self.search.text()):  # on from the top
            self.text.moveCursor(QTextCursor.MoveOperation.Start)
            self.text.find(self.search.text())
