"""Saving the script's unsaved edits, whichever page made them."""

from PySide6.QtWidgets import QWidget

from sirl_desktop.study.script.changes import effects_of_edit
from sirl_desktop.workbench.open_study import OpenStudy
from sirl_desktop.workbench.widgets.dialogs import confirm, explaining


def save_draft(model: OpenStudy, parent: QWidget) -> bool:
    """Asks first where real sessions are affected. Returns whether the file now has the draft's text."""
    draft = model.draft
    with explaining(parent):
        effects = effects_of_edit(model.study.store, draft.script()) if draft.modified else []
        if draft.modified and (not effects or confirm(parent, "\n\n".join(effects), "Save anyway")):
            draft.save()
            model.refresh()
    return not draft.modified


def may_ignore_draft(model: OpenStudy, parent: QWidget, instead: str) -> bool:
    """Whether to go on: there are no unsaved edits, or the researcher says to do `instead` of saving."""
    question = "The script has changes that are not saved."
    return not model.has_unsaved_edits or confirm(parent, question, instead)
