"""From the end of the tenth session to results on screen."""

import resource

from PySide6.QtCore import Qt
from PySide6.QtTest import QTest

from learning.people import SimulatedPerson
from sirl_desktop.study.session.screens import Trial
from sirl_desktop.study.session.start import start_session
from tests.benchmarks.application import now, show, timed, wait_for, wait_until
from tests.benchmarks.application.studies import count_as
from tests.benchmarks.application.workbench import shown_workbench


def after_session(scratch):
    timed("new", folder := scratch / "ten")
    timed("simulate", folder, "--participants", 9)
    count_as(folder, "pilot")  # so that the nine count with the tenth, who answers in the window
    window = shown_workbench()
    window.open_study(folder)
    wait_until(lambda: window.view)
    view = window.view
    session = start_session(view.model.study, "tenth", "pilot")
    view.run_session(session, window.screen())
    participant = view.running.participant_window
    participant.showNormal()
    participant.setGeometry(0, 0, 1600, 900)
    person = SimulatedPerson(view.model.study.pool.features)
    while session.phase_index < len(session.script.phase) - 1:
        if not isinstance(session.screen, Trial):
            session.proceed()
        elif len(shown := session.screen.query.shown) == 3:
            session.answer("choice", person.odd_position(shown))
        else:
            session.answer("choice", person.preferred_position(shown))
        if (
            getattr(session.screen, "examples", None) or session.phase_index == 4
        ):  # draw some, as a session would
            participant.follow_session()
            if isinstance(session.screen, Trial) or getattr(session.screen, "examples", None):
                wait_for((participant.reading_page or participant.trial_page).player.view.frameSwapped)
    wait_until(participant.isActiveWindow)
    started = now()
    QTest.keyClick(participant, Qt.Key.Key_Escape)
    participant.leave_page.buttons[0].click()
    QTest.keyClick(
        participant.windowHandle(),
        Qt.Key.Key_Q,
        Qt.KeyboardModifier.ControlModifier | Qt.KeyboardModifier.ShiftModifier,
    )
    for count, what in ((1, "the default learner's"), (4, "all four methods'")):
        seconds = wait_until(lambda count=count: len(view.pages["Trainer"].results) >= count) - started
        show(f"End of the tenth session to {what} FPE and TPA on screen", seconds, "s")
    show(
        "  and the curves by number of participants",
        wait_until(lambda: not view.training.running) - started,
        "s",
    )
    wait_for(view.page("Inspector").player.view.frameSwapped)
    show(
        "Peak memory of the windows' process: session, trainer and inspector",
        resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024,
        "MB",
    )
    window.close()
