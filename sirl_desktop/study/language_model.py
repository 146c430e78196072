"""Sessions answered by a language model. They are `simulated`, and say which model labelled them."""

from collections.abc import Callable

from learning.errors import SirlError
from learning.people import language_model as wording
from learning.people.descriptions import describe
from learning.people.language_model import Chat, Example
from learning.queries.uniform import draw_queries
from learning.worlds.pool import Pool
from sirl_desktop.study.answers import session_log
from sirl_desktop.study.folder import Study
from sirl_desktop.study.script.model import Script
from sirl_desktop.study.session.machine import Session
from sirl_desktop.study.session.planning import seeded
from sirl_desktop.study.session.screens import Trial
from sirl_desktop.study.session.start import resume_session, start_session
from sirl_desktop.study.simulation import free_id, trials
from sirl_desktop.study.store.records import Outcome, SessionRecord

MODEL_LABELLED = "model-labelled: "  # begins a session's `simulator`
MOST_EXAMPLES = 20
Watch = Callable[[Trial, str], None]  # is given each query and the reply to it


def simulator_name(model: str, examples: int) -> str:
    name = f"{MODEL_LABELLED}{model}"
    if examples == 0:
        return name
    return f"{name}, 1 example" if examples == 1 else f"{name}, {examples} examples"


def proxy_script(study: Study, examples: int, preferences_only: bool) -> Script:
    script = study.read_script()
    if not 0 <= examples <= MOST_EXAMPLES:
        raise SirlError(f"Give 0 to {MOST_EXAMPLES} examples, not {examples}.")
    if examples and not (script.scenario and all(any(each.weights.values()) for each in script.scenario)):
        raise SirlError("Examples are answered by a scenario's weights, so every scenario needs some.")
    # A model reads descriptions of the pool's trajectories, and compares them.
    phases = tuple(
        each
        for each in script.phase
        if each.kind == "preference"
        or not (preferences_only or each.kind in ("rating", "correction", "validation"))
    )
    if not any(each.kind in ("similarity", "preference") for each in phases):
        wanted = "preference queries" if preferences_only else "queries"
        raise SirlError(f"The script has no {wanted} to put to the model.")
    return script.model_copy(update={"phase": phases})


def run_session(study: Study, script: Script, chat: Chat, model: str, examples: int, watch: Watch) -> str:
    """Finishes the session that this model left unfinished, or else a new one. Returns its UUID."""
    name, store = simulator_name(model, examples), study.store
    unfinished = [each for each in store.select(SessionRecord, simulator=name) if not each.finished_at]
    if same := [each for each in unfinished if store.script(each.script) == script]:
        session = resume_session(study, same[0].participant)
    else:
        session = start_session(study, free_id(store, "model"), "simulated", script=script, simulator=name)
    pool = study.pool_for(script)
    worked = _examples(session, pool, examples)
    try:
        for trial in trials(session):
            reply = chat(_prompt(trial, script, pool, worked))
            watch(trial, reply)
            session.answer(*_outcome(trial, reply))
    except SirlError:
        # A mistyped address or model must not leave an empty session that takes up a scenario.
        if not session_log(store, session.record.uuid):
            store.delete_session(session.record.uuid)
        raise
    return session.record.uuid


def _examples(session: Session, pool: Pool, count: int) -> dict[frozenset[int], Example]:
    """Random pairs as the scenario's weights answer them, with A and B right in turn."""
    if not count or session.scenario is None or pool.features is None:
        return {}
    rewards = pool.features @ session.scenario.vector(pool.feature_names)
    random, examples = seeded(session.script.seed, session.record.participant_key, "examples"), {}
    among = session.script.shown_trajectories(len(pool))
    for number, pair in enumerate(draw_queries(among, 2, count, random)):
        first, second = sorted(pair, key=rewards.__getitem__, reverse=number % 2 == 0)
        examples[frozenset(pair)] = Example((describe(pool, first), describe(pool, second)), number % 2)
    return examples


def _prompt(trial: Trial, script: Script, pool: Pool, examples: dict[frozenset[int], Example]) -> str:
    shown, question = trial.query.shown, trial.presentation.prompt
    descriptions = [describe(pool, index) for index in shown]
    if trial.query.kind == "similarity":
        return wording.similarity_prompt(descriptions, question or script.words.similarity_prompt)
    others = [example for pair, example in examples.items() if pair != frozenset(shown)]
    question = question or script.words.preference_prompt
    return wording.preference_prompt(
        trial.scenario, descriptions, question, others, trial.presentation.allow_tie
    )


def _outcome(trial: Trial, reply: str) -> tuple[Outcome, int | None]:
    said = (wording.read_similarity if trial.query.kind == "similarity" else wording.read_preference)(reply)
    if isinstance(said, int):
        return "choice", said
    return "tie" if said == wording.EQUAL and trial.presentation.allow_tie else "skip", None
