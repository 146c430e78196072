"""Scripts with the phases that close the loop, and sitting through them without a window."""

import time

from sirl_desktop.study.session.screens import Waiting
from sirl_desktop.study.simulation import trials


def phase(kind, queries=None, settings=""):
    return f'[[phase]]\nkind = "{kind}"\n' + (f"queries = {queries}\n" if queries else "") + f"{settings}\n"


LEARNING = phase("similarity", 40) + phase("preference", 30)


def frozen_clock():
    """Under it a session waits for its plans, however busy the computer is."""
    return 0.0


def all_trials(session):
    yield from trials(session)
    while isinstance(session.screen, Waiting):
        time.sleep(0.01)
        session.carry_on()
        yield from trials(session)


def answer_up_to(session, kind, person):
    """Answers comparisons. Returns the first trial of `kind`, or None at the end."""
    for trial in all_trials(session):
        if trial.query.kind == kind:
            return trial
        choose = person.preferred_position if trial.query.c is None else person.odd_position
        session.answer("choice", choose(trial.query.shown))
    return None
