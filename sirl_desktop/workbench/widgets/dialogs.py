"""Messages and questions for the researcher. Their text is never read as markup."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QApplication, QMessageBox, QWidget

from learning.errors import SirlError
from sirl_desktop.jobs.errors import explain


def _box(parent: QWidget | None, icon: QMessageBox.Icon, text: str) -> QMessageBox:
    box = QMessageBox(icon, "SIRL Desktop", text, parent=parent)
    box.setTextFormat(Qt.TextFormat.PlainText)
    return box


def tell(parent: QWidget | None, text: str, icon: QMessageBox.Icon = QMessageBox.Icon.Warning) -> None:
    """Says nothing that is on screen already, since one fault may be met many times over."""
    if any(
        isinstance(each, QMessageBox) and each.isVisible() and each.text() == text
        for each in QApplication.topLevelWidgets()
    ):
        return
    box = _box(parent, icon, text)
    box.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    box.open()


def offer(parent: QWidget, text: str, action: str, then: Callable[[], object]) -> None:
    """A message with one more button, which calls `then`."""
    box = _box(parent, QMessageBox.Icon.Information, text)
    box.addButton(action, QMessageBox.ButtonRole.AcceptRole).clicked.connect(lambda: then())
    box.addButton(QMessageBox.StandardButton.Close)
    box.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    box.open()


def confirm(parent: QWidget, text: str, action: str) -> bool:
    """Cancel is the default, so that a stray Enter does no harm."""
    box = _box(parent, QMessageBox.Icon.Warning, text)
    go = box.addButton(action, QMessageBox.ButtonRole.AcceptRole)
    box.setDefaultButton(box.addButton(QMessageBox.StandardButton.Cancel))
    box.exec()
    return box.clickedButton() is go


@contextmanager
def explaining(parent: QWidget) -> Iterator[None]:
    """Shows an error that the user can act on, and carries on."""
    try:
        yield
    except (SirlError, OSError) as error:
        tell(parent, explain(error))
