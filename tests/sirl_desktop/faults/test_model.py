"""The session against a list, whatever happens in whatever order."""

from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import (
    RuleBasedStateMachine,
    invariant,
    precondition,
    rule,
    run_state_machine_as_test,
)

from sirl_desktop.study.answers import read_log
from sirl_desktop.study.folder import Study
from sirl_desktop.study.session.screens import Page
from sirl_desktop.study.session.start import resume_session, start_session
from tests.sirl_desktop.faults.conftest import moved

PHASE = '[[phase]]\nkind = "{}"\nqueries = {}\nbreak_every = 3\n'
WIDTHS = {"similarity": 3, "preference": 2}
PHASES = st.lists(st.tuples(st.sampled_from(list(WIDTHS)), st.integers(1, 5)), min_size=1, max_size=2)


def script(phases, seed=0):
    return f"seed = {seed}\n" + "".join(PHASE.format(*each) for each in phases)


def test_any_run_of_answers_undos_quits_faults_and_edits_matches_a_list(make_study):
    class Model(RuleBasedStateMachine):
        def __init__(self):
            super().__init__()
            self.phases = [("similarity", 4), ("preference", 4)]
            self.study = make_study(script(self.phases))
            self.log = []  # [participant, what was shown, pane, undone]
            self.people = 0
            self.next_person()

        def next_person(self):
            self.people += 1
            self.name, self.seen, self.done, self.may_undo = f"P{self.people:03}", {}, 0, False
            self.plan = [
                (phase, position, kind)
                for phase, (kind, queries) in enumerate(self.phases)
                for position in range(queries)
            ]
            self.session = start_session(self.study, self.name)

        def turn_pages(self):
            while isinstance(self.session.screen, Page):
                self.session.proceed()

        @rule(pane=st.integers(0, 2), failing=st.sampled_from([False, False, False, True]))
        def answer(self, pane, failing):
            shown = self.session.screen.query.shown
            pane %= len(shown)
            if failing:
                with moved(self.study.folder):
                    self.session.answer("choice", pane)
                self.session.retry()
            else:
                self.session.answer("choice", pane)
            self.log.append([self.name, shown, pane, False])
            self.done += 1
            if self.done == len(self.plan):
                assert self.session.screen.reason == "finished"
                self.next_person()
            self.may_undo = self.plan[self.done][1] > 0
            self.turn_pages()

        @precondition(lambda self: self.may_undo)
        @rule()
        def undo(self):
            self.session.undo()
            self.log[-1][3], self.done, self.may_undo = True, self.done - 1, False

        @rule(politely=st.booleans())
        def quit_and_resume(self, politely):
            if politely:
                self.session.leave()
            self.study.close()
            self.study = Study(self.study.folder, self.study.pool)
            self.session = resume_session(self.study, self.name.lower())
            self.turn_pages()

        @rule(phases=PHASES, seed=st.integers(0, 9))
        def edit_the_script(self, phases, seed):
            self.phases = phases
            self.study.script_path.write_text(script(phases, seed))

        @invariant()
        def the_screen_and_the_store_agree_with_the_list(self):
            trial = self.session.screen
            query = trial.query
            assert (query.phase, query.position, query.kind) == self.plan[self.done]
            assert (self.seen.setdefault(self.done, query), trial.can_undo) == (query, self.may_undo)
            assert self.log == [
                [each.session.participant, each.query.shown, each.answer.pane, bool(each.answer.undone_at)]
                for each in read_log(self.study.store)
            ]

        def teardown(self):
            self.study.close()

    run_state_machine_as_test(Model, settings=settings(max_examples=6, stateful_step_count=40))
