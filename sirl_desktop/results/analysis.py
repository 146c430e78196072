"""A study's analysis: its findings, each method's result, and how the methods compare."""

from os import PathLike

from sirl_desktop.jobs.job import Report, ignore
from sirl_desktop.results.cache import Cache
from sirl_desktop.results.findings.comparisons import Comparisons, compare
from sirl_desktop.results.findings.questions import Findings, find
from sirl_desktop.results.records import Derived, Result
from sirl_desktop.results.request import Request
from sirl_desktop.results.training import Trainer, open_trainer


class Analysis(Comparisons, Derived):
    findings: Findings | None = None  # none in what release 0.2.0 stored
    results: list[Result]
    interim: bool  # fewer have finished than the script plans for


def analyse(folder: str | PathLike[str], request: Request | None = None, report: Report = ignore) -> Analysis:
    """Answers the five questions, compares the request's methods, and stores the outcome."""
    with open_trainer(folder, request or Request(), report) as trainer:
        return analyse_with(trainer)


def analyse_with(trainer: Trainer) -> Analysis:
    results = trainer.results((0, 0.3))
    findings = find(trainer, (0.3, 0.9))
    comparisons = compare(trainer, results, findings.allow_comparisons, (0.9, 1))
    origin = trainer.cache.origin(trainer.request, trainer.methods | trainer.further_methods)
    analysis = Analysis(
        origin=origin.model_copy(update={"candidates": trainer.snapshot.candidates_fingerprint}),
        findings=findings,
        results=results,
        interim=trainer.snapshot.interim,
        **dict(comparisons),
    )
    trainer.cache.write(f"analysis+{trainer.request.reward}", analysis)
    return analysis


def latest_analysis(cache: Cache) -> Analysis | None:
    """The newest that is current or, failing that, the newest that is stale."""
    stored = cache.read_all("analysis+*", Analysis)
    return max(reversed(stored), key=lambda each: cache.is_current(each.origin), default=None)
