"""One participant's reward, from the study's similarity answers and their own preferences."""

from os import PathLike
from typing import NamedTuple, cast

import numpy as np

import learning
from learning.arrays import Floats, Ints
from learning.encoders import DEFAULT_ENCODER, ENCODERS, Encoder
from learning.errors import SirlError
from learning.evaluation import MIN_PREFERENCES
from learning.rewards.linear import LinearReward
from learning.rewards.personal import Layout, PersonalReward
from learning.worlds.pool import Pool
from sirl_desktop.jobs.job import Progress, Report, ignore
from sirl_desktop.results.cache import Cache
from sirl_desktop.results.fitting.executor import Executor, Run
from sirl_desktop.results.fitting.scoring import Scorer
from sirl_desktop.results.methods import TRUE_FEATURES, requested_methods
from sirl_desktop.results.request import Request, Selection
from sirl_desktop.results.snapshot import Snapshot, take_snapshot
from sirl_desktop.study.administration import find_session
from sirl_desktop.study.answers import AnswerSet
from sirl_desktop.study.folder import Study

UNCLEAR = (
    "This person's preferences cannot be told from guesses, or are too few. "
    "Their reward may not be what they want."
)
# By Ville's inequality, at most 1 in 20 people who guess are predicted this much better than by a coin.
_CLEAR_EVIDENCE = float(np.log(20))


class Learned(NamedTuple):
    reward: PersonalReward
    snapshot: Snapshot
    embeddings: Floats  # (n, dimensions) of the pool
    own: AnswerSet  # this person's

    @property
    def pool(self) -> Pool:
        return self.snapshot.pool

    @property
    def seen(self) -> Ints:
        """The trajectories that this person has judged."""
        return np.union1d(self.own.pairs, self.own.triplets)

    @property
    def is_clear(self) -> bool:
        """Whether their preferences show a taste that a guesser's would not."""
        return _evidence_over_guessing(self.embeddings, self.own) >= _CLEAR_EVIDENCE


def reward_of(folder: str | PathLike[str], participant: str, method: str = DEFAULT_ENCODER) -> PersonalReward:
    """The Bayesian linear reward on the embedding of `method`, which is trained if it is not current."""
    return learn_person(folder, participant, method).reward


def learn_person(
    folder: str | PathLike[str], participant: str, method: str = DEFAULT_ENCODER, report: Report = ignore
) -> Learned:
    report(Progress(0, "Reading the study"))
    with Study(folder) as study:
        session = find_session(study, participant)
        if session.excluded is not None:
            raise SirlError(f"{session.participant} is excluded, so no result uses their answers.")
        snapshot = take_snapshot(study, Selection(kind=session.kind))
        own = snapshot.answers.given_by(session.uuid)
        if len(own.pairs) < MIN_PREFERENCES:
            raise SirlError(
                f"A reward needs at least {MIN_PREFERENCES} preference answers, "
                f"and {session.participant} has given {len(own.pairs)}."
            )
        encoder, embeddings = _current_encoder(Cache(study, snapshot), method, report)
    linear = cast(LinearReward, learning.fit_reward(embeddings, own.pairs, own.ties))
    return Learned(PersonalReward(Layout.of(snapshot.pool), encoder, linear), snapshot, embeddings, own)


def _current_encoder(cache: Cache, name: str, report: Report) -> tuple[Encoder, Floats]:
    if name == TRUE_FEATURES:
        raise SirlError("A reward needs a trained encoder: true features are known only for the pool.")
    request = Request(selection=cache.snapshot.selection, methods=(name,))
    method = requested_methods(cache.snapshot, request)[name]
    # It may have been trained with the researcher's own seed or settings, and is then the one they expect.
    stored = cache.latest_fit(name)
    if stored and cache.is_current(stored[1]) and cache.encoder_file(name).exists():
        return learning.load_encoder(cache.encoder_file(name)), stored[0].embeddings
    if name in ENCODERS:
        run = Run(
            Scorer.of(cache.snapshot.answers, request), name, f"Training {method.label}", wants_encoder=True
        )
        with Executor(cache.snapshot.pool, report) as executor:
            [scores] = executor.scores([run])
        if scores.encoder:
            cache.keep_fit(cache.origin(request, {name: method}), name, "", scores.fit, scores.encoder)
            return scores.encoder, scores.fit.embeddings
    raise SirlError(f"{name} has no encoder that can be saved, so it cannot score new trajectories.")


def _evidence_over_guessing(embeddings: Floats, own: AnswerSet) -> float:
    """In nats: how much better than a coin each choice is predicted from the answers before it."""
    evidence = 0.0
    for block in np.array_split(np.arange(len(own.pairs)), min(len(own.pairs), 20))[1:]:
        reward = cast(
            LinearReward, learning.fit_reward(embeddings, own.pairs[: block[0]], own.ties[: block[0]])
        )
        chosen, other = embeddings[own.pairs[block].T]
        gaps = chosen - other + reward.centre
        # The margin shrinks with its uncertainty, as in MacKay's (1992) moderated outputs.
        margins = reward.score(gaps) / np.sqrt(1 + np.pi / 8 * reward.uncertainty(gaps) ** 2)
        evidence += float((np.log(2) - np.logaddexp(0, -margins))[~own.ties[block]].sum())
    return evidence
