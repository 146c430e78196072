"""The answers that a trial offers, in the order of their number keys."""

from dataclasses import dataclass

from sirl_desktop.study.script.words import Words, fill
from sirl_desktop.study.session.screens import Trial
from sirl_desktop.study.store.records import Outcome


@dataclass(frozen=True)
class Choice:
    key: int
    text: str
    lit: frozenset[int]  # the panes that light up
    outcome: Outcome = "choice"
    pane: int | None = None  # as the store has it: the odd one, or the preferred one


def choices_for(trial: Trial, words: Words) -> list[Choice]:
    letters = words.letters
    if trial.query.kind == "similarity":
        choices = [
            Choice(key, fill(words.pair, first=letters[a], second=letters[b]), frozenset((a, b)), pane=odd)
            for key, (a, b, odd) in enumerate(((0, 1, 2), (0, 2, 1), (1, 2, 0)), 1)
        ]
    else:
        choices = [
            Choice(pane + 1, fill(words.prefer, letter=letters[pane]), frozenset([pane]), pane=pane)
            for pane in (0, 1)
        ]
    if trial.presentation.allow_tie:
        choices.append(Choice(3, words.tie, frozenset((0, 1)), "tie"))
    if trial.presentation.allow_skip:
        choices.append(Choice(4, words.skip, frozenset(), "skip"))
    return choices
