"""Publishing the embedding with which new sessions choose their active queries."""

from os import PathLike

from learning.encoders import ENCODERS
from sirl_desktop.jobs.job import Report, ignore
from sirl_desktop.results.cache import Cache
from sirl_desktop.results.fitting.executor import Executor, Run
from sirl_desktop.results.fitting.scoring import Scorer
from sirl_desktop.results.methods import find_method
from sirl_desktop.results.request import Request, Selection
from sirl_desktop.results.snapshot import take_snapshot
from sirl_desktop.study.folder import Study
from sirl_desktop.study.session.active_embedding import named_encoders
from sirl_desktop.study.store.records import SessionKind


def publish(folder: str | PathLike[str], kind: SessionKind, report: Report = ignore) -> None:
    """Trains the encoders that the script's active phases name, for the sessions that are yet to come."""
    with Study(folder) as study:
        snapshot = take_snapshot(study, Selection(kind=kind))
        with Executor(snapshot.pool, report) as executor:
            publish_with(Cache(study, snapshot), executor)


def publish_with(cache: Cache, executor: Executor) -> None:
    """It uses default settings and all the answers of a kind, so that exploring changes no session."""
    snapshot = cache.snapshot
    request = Request(selection=Selection(kind=snapshot.selection.kind))
    if snapshot.selection != request.selection or not snapshot.answers.entries:
        return
    runs, scorer = {}, Scorer.of(snapshot.answers, request)
    for name in named_encoders(snapshot.script):
        method = find_method(snapshot, name)
        trainable = name in ENCODERS and (scorer.judges or not ENCODERS[name].uses_answers)
        if method and trainable and not cache.is_published(request, name):
            doing = f"Training {method.label} for the next participant’s queries"
            runs[Run(scorer, name, doing, known=cache.reusable_fit(request, name))] = method
    for run, scores in executor.as_finished(list(runs), (0, 1)):
        cache.publish(cache.origin(request, {run.method: runs[run]}), run.method, scores.fit)
