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
    pane: int | None = None  # as the store has it: the odd one, the preferred one, or a rating's point

    @property
    def caption(self) -> str:
        return f"{self.text}  ({self.key})" if self.text else str(self.key)


def prompt_for(trial: Trial, words: Words) -> str:
    """A validation is put as any other rating or preference, so that it gives nothing away."""
    kind = "rating" if trial.scale else trial.query.kind.replace("validation", "preference")
    return trial.presentation.prompt or getattr(words, f"{kind}_prompt")


def choices_for(trial: Trial, words: Words) -> list[Choice]:
    letters = words.letters
    if trial.query.kind == "similarity":
        choices = [
            Choice(key, fill(words.pair, first=letters[a], second=letters[b]), frozenset((a, b)), pane=odd)
            for key, (a, b, odd) in enumerate(((0, 1, 2), (0, 2, 1), (1, 2, 0)), 1)
        ]
    elif trial.scale:
        choices = [Choice(point + 1, "", frozenset(), pane=point) for point in range(trial.scale.points)]
    elif trial.query.kind == "correction":
        choices = [
            Choice(1, words.corrected, frozenset(), pane=0),
            Choice(2, words.uncorrected, frozenset(), "tie"),
        ]
    else:
        choices = [
            Choice(pane + 1, fill(words.prefer, letter=letters[pane]), frozenset([pane]), pane=pane)
            for pane in (0, 1)
        ]
    if trial.presentation.allow_tie:
        choices.append(Choice(3, words.tie, frozenset((0, 1)), "tie"))
    if trial.presentation.allow_skip:
        choices.append(Choice(0 if trial.scale else 4, words.skip, frozenset(), "skip"))
    return choices
