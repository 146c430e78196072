"""Edits one part of the script: its long text on one tab, and its settings on another."""

from collections.abc import Sequence
from functools import partial

from PySide6.QtWidgets import QTabWidget

from sirl_desktop.workbench.script_editor.fields import Change, build_form
from sirl_desktop.workbench.script_editor.outline import OutlineEntry
from sirl_desktop.workbench.script_editor.text_editor import TextEditor
from sirl_desktop.workbench.widgets.layouts import STRETCH, column, panel, scrolling

_ABOVE_TEXT, _BELOW_TEXT = ("name", "title"), ("tick_boxes",)


class PartEditor(QTabWidget):
    def __init__(self, part: OutlineEntry, features: Sequence[str], scenario: str, change: Change) -> None:
        """`features` can be given weights, and `scenario` is a text with which to preview `{scenario}`."""
        super().__init__(documentMode=True, tabBarAutoHide=True)
        names = [name for name in part.model.model_fields if name not in part.leave_out]
        form = partial(build_form, part.model, part.values, features, change)
        if "text" in names and not part.is_question:
            above, below = ([name for name in side if name in names] for side in (_ABOVE_TEXT, _BELOW_TEXT))
            editor = TextEditor(str(part.values.get("text", "")), scenario, partial(change, ("text",)))
            self.addTab(panel(column(form(above), editor, form(below), grows=editor, margin=6)), "Text")
            names = [name for name in names if name not in ("text", *above, *below)]
        settings = form(names)
        if settings.rowCount():
            title = "Weights" if names == ["weights"] else "Settings"
            # What matters most in a query phase is its settings, so they come first there.
            index = 0 if "queries" in names else self.count()
            self.insertTab(index, scrolling(column(settings, STRETCH, margin=6)), title)
            self.setCurrentIndex(0)
