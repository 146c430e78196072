"""Answering the five questions in order. Where there is no pattern, nothing is claimed from the embedding."""

from pydantic import BaseModel

from learning.arrays import Floats
from learning.attention.descriptors import Measure, built_in_measures, own_measure, path_coordinates
from learning.attention.paths import Paths
from learning.attention.selection import Attended, Selector
from learning.encoders import DEFAULT_ENCODER, ENCODERS
from sirl_desktop.jobs.job import Progress
from sirl_desktop.results.findings.attention import Attention, find_attention
from sirl_desktop.results.findings.conditions import ConditionComparison, compare_conditions
from sirl_desktop.results.findings.pattern import Pattern, find_pattern
from sirl_desktop.results.findings.people import People, find_people
from sirl_desktop.results.findings.rewards import Help, find_help
from sirl_desktop.results.findings.validation import Validation, find_validation
from sirl_desktop.results.training import Trainer

PATH_DISTANCE = "Path distance"


class Findings(BaseModel):
    """The verdicts, then their evidence. A verdict is None where the answers are too few."""

    pattern: bool | None
    attended: list[str]
    helps_rewards: bool | None
    accuracy: Pattern | None  # none where no similarity answer could be held out
    attention: Attention | None  # none without a pattern
    people: People
    rewards: Help | None  # none without both kinds of answer
    conditions: list[ConditionComparison]
    similarity_asked: bool = True
    prefers_learned: bool | None = None
    validation: Validation | None = None  # none where nobody has reached a validation phase

    @property
    def allow_comparisons(self) -> bool:
        """Without a pattern, a learner can differ from a baseline only by what it starts out with."""
        return self.pattern is True or not self.similarity_asked


def pool_measures(candidates: dict[str, Floats], paths: Paths) -> list[Measure]:
    """The researcher's own descriptors, then the built-in ones that do not share a name with one."""
    own = [own_measure(name, values) for name, values in candidates.items()]
    taken = {name.casefold() for name in candidates}
    return own + [each for each in built_in_measures(paths) if each.descriptor.casefold() not in taken]


def find(trainer: Trainer, span: tuple[float, float]) -> Findings:
    """The planned tests always use the default learner and reward model, whatever else is compared."""
    snapshot, scorer = trainer.snapshot, trainer.scorer
    trained, described = (span[0] + share * (span[1] - span[0]) for share in (0.1, 0.25))
    paths = Paths.of(snapshot.pool, snapshot.playback_seconds)
    measures, pattern, hits = pool_measures(snapshot.candidates, paths), None, None
    if scorer.judges:
        trainer.require_trained((DEFAULT_ENCODER, "pca"), (span[0], trained))
    if len(trainer.tested):
        hits = trainer.hits(trainer.trained[DEFAULT_ENCODER])
        baselines = {PATH_DISTANCE: path_coordinates(paths), "PCA": trainer.fit_of("pca").embeddings}
        pattern = find_pattern(trainer, (ENCODERS[DEFAULT_ENCODER].label, hits), baselines)
    has_pattern = pattern.found if pattern else None

    trainer.executor.report(Progress(trained, "Finding what people attended to"))
    selector, attended, attention = None, list[Attended](), None
    if pattern and has_pattern and measures:
        selector = Selector(measures, scorer.triplets, scorer.triplet_scorable, trainer.request.seed)
        attended = selector.attended()
        attention = find_attention(trainer, selector, attended, pattern)
    people = find_people(trainer, measures, selector, attended)
    rewards = (
        find_help(trainer, has_pattern, (described, span[1])) if scorer.judges and scorer.choosers else None
    )
    embeddings = trainer.fit_of(DEFAULT_ENCODER).embeddings if has_pattern else None
    validation = find_validation(snapshot)
    return Findings(
        pattern=has_pattern,
        attended=[each.descriptor for each in attended],
        helps_rewards=rewards.helps if rewards else None,
        accuracy=pattern,
        attention=attention,
        people=people,
        rewards=rewards,
        similarity_asked=bool(scorer.judges),
        prefers_learned=validation.preferred if validation else None,
        validation=validation,
        conditions=compare_conditions(trainer, hits if has_pattern else None, embeddings),
    )
