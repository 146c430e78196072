"""One participant's reward, from the study's similarity answers and their own feedback."""

from collections.abc import Collection
from dataclasses import replace
from os import PathLike
from typing import NamedTuple, cast

import numpy as np

import learning
from learning.arrays import Floats
from learning.checks import look_up
from learning.encoders import DEFAULT_ENCODER, ENCODERS, Encoder
from learning.errors import SirlError
from learning.evaluation import MIN_PREFERENCES
from learning.rewards.linear import LinearReward
from learning.rewards.personal import Layout, PersonalReward
from learning.worlds.pool import Pool
from sirl_desktop.jobs.job import Progress, Report, ignore
from sirl_desktop.results.cache import Cache
from sirl_desktop.results.fitting.executor import Executor, Run
from sirl_desktop.results.fitting.feedback import FEEDBACK, Comparisons, Embed, Feedback, embedding_by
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


class Taste(NamedTuple):
    """What one person's feedback says on one embedding."""

    linear: LinearReward
    judged: Floats  # (k, dimensions) of all that they have judged
    comparisons: Comparisons

    @classmethod
    def of(cls, own: AnswerSet, embeddings: Floats, embed: Embed | None) -> "Taste":
        _require_enough(own, "this person")
        comparisons = Feedback.of(own).on(embeddings, embed)
        linear = cast(LinearReward, learning.fit_reward(*comparisons[:3]))
        # Corrected movements are no part of the pool, whose mean scores 0.
        linear = replace(linear, centre=embeddings.mean(axis=0))
        shown = np.unique(
            [item for entry in own.entries if not entry.proposals for item in entry.query.shown]
        )
        corrected = np.array_split(comparisons.embeddings[len(embeddings) :], 2)[0]
        return cls(linear, np.vstack([embeddings[shown], corrected]), comparisons)

    def guessed(self, random: np.random.Generator) -> "Taste":
        """As if a coin had decided each of their answers."""
        embeddings, pairs, ties, _ = self.comparisons
        linear = cast(LinearReward, learning.fit_reward(embeddings, random.permuted(pairs, axis=1), ties))
        return self._replace(linear=replace(linear, centre=self.linear.centre))


class Learned(NamedTuple):
    reward: PersonalReward
    snapshot: Snapshot
    taste: Taste
    own: AnswerSet  # this person's

    @property
    def pool(self) -> Pool:
        return self.snapshot.pool

    @property
    def is_clear(self) -> bool:
        """Whether their feedback shows a taste that a guesser's would not."""
        return _evidence_over_guessing(self.taste.comparisons, len(self.own.pairs)) >= _CLEAR_EVIDENCE


def reward_of(
    folder: str | PathLike[str],
    participant: str,
    method: str = DEFAULT_ENCODER,
    feedback: Collection[str] = FEEDBACK,
) -> PersonalReward:
    """The Bayesian linear reward on the embedding of `method`, which is trained if it is not current.

    `feedback` names the kinds of this person's answers that it is learned from.
    """
    return learn_person(folder, participant, method, feedback=feedback).reward


def learn_person(
    folder: str | PathLike[str],
    participant: str,
    method: str = DEFAULT_ENCODER,
    report: Report = ignore,
    feedback: Collection[str] = FEEDBACK,
) -> Learned:
    kinds = [feedback] if isinstance(feedback, str) else feedback
    for kind in kinds:
        look_up(dict.fromkeys(FEEDBACK), kind, "kind of feedback")
    report(Progress(0, "Reading the study"))
    with Study(folder) as study:
        session = find_session(study, participant)
        if session.excluded is not None:
            raise SirlError(f"{session.participant} is excluded, so no result uses their answers.")
        snapshot = take_snapshot(study, Selection(kind=session.kind))
        given = snapshot.answers.given_by(session.uuid).entries
        own = AnswerSet([entry for entry in given if entry.query.kind in ("similarity", *kinds)])
        _require_enough(own, session.participant)  # before any training
        encoder, embeddings = _current_encoder(Cache(study, snapshot), method, report)
    taste = Taste.of(own, embeddings, embedding_by(encoder, snapshot.pool))
    return Learned(PersonalReward(Layout.of(snapshot.pool), encoder, taste.linear), snapshot, taste, own)


def _require_enough(own: AnswerSet, who: str) -> None:
    if (count := len(Feedback.of(own))) < MIN_PREFERENCES:
        raise SirlError(
            f"A reward needs at least {MIN_PREFERENCES} preference answers, ratings or corrections, "
            f"and {who} has given {count}."
        )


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


def _evidence_over_guessing(comparisons: Comparisons, preferences: int) -> float:
    """In nats: how much better than a coin each choice is predicted from the answers before it.

    The first `preferences` pairs are answers of their own. Later ones may share a rating, so of those only
    pairs with no trajectory in common count.
    """
    embeddings, pairs, ties, _ = comparisons
    kept, used = list(range(preferences)), set[int]()
    for row, pair in enumerate(pairs[preferences:].tolist(), preferences):
        if used.isdisjoint(pair):
            kept.append(row)
            used.update(pair)
    pairs, ties, evidence = pairs[kept], ties[kept], 0.0
    for block in np.array_split(np.arange(len(pairs)), min(len(pairs), 20))[1:]:
        reward = cast(LinearReward, learning.fit_reward(embeddings, pairs[: block[0]], ties[: block[0]]))
        chosen, other = embeddings[pairs[block].T]
        gaps = chosen - other + reward.centre
        # The margin shrinks with its uncertainty, as in MacKay's (1992) moderated outputs.
        margins = reward.score(gaps) / np.sqrt(1 + np.pi / 8 * reward.uncertainty(gaps) ** 2)
        evidence += float((np.log(2) - np.logaddexp(0, -margins))[~ties[block]].sum())
    return evidence
