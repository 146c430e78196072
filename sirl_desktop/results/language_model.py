"""Trying a script's wording on a language model, and comparing its answers with each scenario's weights."""

from os import PathLike

from pydantic import BaseModel

from learning.errors import SirlError
from learning.people.endpoint import REPLY_TOKENS, open_chat
from sirl_desktop.jobs.job import Progress, Report, ignore
from sirl_desktop.results.overview import read_overview
from sirl_desktop.results.quality import Share, TrueRewards, against_scenario
from sirl_desktop.results.views.tables import Table
from sirl_desktop.results.views.wording import NOTHING, number
from sirl_desktop.study.folder import Study
from sirl_desktop.study.language_model import proxy_script, run_session, simulator_name
from sirl_desktop.study.script.phases import QueryPhase
from sirl_desktop.study.session.screens import Trial
from sirl_desktop.study.simulation import require_crowd


class SessionScore(BaseModel):
    participant: str
    scenario: str | None
    asked: int  # recorded queries of both kinds
    skipped: int
    scored: int  # randomly drawn preferences on which both the model and the weights decide
    agreed: int
    chose_a: float | None  # of those scored; far from a half, the model goes by position

    @property
    def accuracy(self) -> float | None:
        return self.agreed / self.scored if self.scored else None


class ModelTrial(BaseModel):
    kind: str = "simulated"
    labelled_by: str
    sessions: list[SessionScore]
    accuracy: float | None  # over all that were scored
    last_reply: str  # to show why, where most are skipped


def ask_model(
    folder: str | PathLike[str],
    endpoint: str,
    model: str,
    participants: int = 1,
    examples: int = 0,
    preferences_only: bool = False,
    seed: int = 0,
    reply_tokens: int = REPLY_TOKENS,
    report: Report = ignore,
) -> ModelTrial:
    """Adds sessions of kind `simulated`. The store keeps the model's name, never the address or a key."""
    require_crowd(participants)
    if not model.strip():
        raise SirlError("Name the model, as the endpoint knows it.")
    with Study(folder) as study, open_chat(endpoint, model, seed, reply_tokens) as chat:
        script, replies = proxy_script(study, examples, preferences_only), list[str]()
        planned = participants * sum(each.total for each in script.phase if isinstance(each, QueryPhase))

        def watch(trial: Trial, reply: str) -> None:
            replies.append(reply)
            report(Progress(len(replies) / planned, f"Asking {model}"))

        added = [run_session(study, script, chat, model, examples, watch) for _ in range(participants)]
        scores = _scores(study, added)
    scored = sum(each.scored for each in scores)
    return ModelTrial(
        labelled_by=simulator_name(model, examples),
        sessions=scores,
        accuracy=sum(each.agreed for each in scores) / scored if scored else None,
        last_reply=replies[-1] if replies else "",
    )


def _scores(study: Study, sessions: list[str]) -> list[SessionScore]:
    overview, true_rewards, scores = read_overview(study, "simulated"), TrueRewards(study.stored_pool), []
    for session in (each for each in overview.sessions if each.uuid in sessions):
        main = [each for each in overview.log if each.session == session and each.query.role == "main"]
        judged = against_scenario(main, true_rewards(overview.scripts[session.script], session))
        scores.append(
            SessionScore(
                participant=session.participant,
                scenario=session.scenario,
                asked=len(main),
                skipped=sum(each.answer.outcome == "skip" for each in main),
                scored=len(judged),
                agreed=sum(agrees for _, agrees in judged),
                chose_a=Share.of(entry.answer.pane == 0 for entry, _ in judged).rate,
            )
        )
    return scores


def trial_table(trial: ModelTrial) -> Table:
    rows = [
        [
            *(each.participant, each.scenario or NOTHING),
            *map(str, (each.asked, each.skipped, each.scored)),
            *(number(share, ".0%") for share in (each.accuracy, each.chose_a)),
        ]
        for each in trial.sessions
    ]
    note = (
        "Accuracy: randomly drawn preferences that follow the scenario's weights (chance 50%); "
        f"over all sessions {number(trial.accuracy, '.0%')}. Skipped: the reply was not one clear answer."
    )
    if sum(2 * each.skipped - each.asked for each in trial.sessions) > 0:
        last = (
            repr(trial.last_reply[:200])
            if trial.last_reply
            else "empty or cut short; try more --reply-tokens"
        )
        note += f" Most were skipped. The last reply was {last}."
    header = ["Participant", "Scenario", "Asked", "Skipped", "Scored", "Accuracy", "Chose A"]
    return Table(f"Simulated sessions, {trial.labelled_by}", header, rows, note)
