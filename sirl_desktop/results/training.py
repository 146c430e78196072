"""Training on a study's answers, and scoring each method by FPE and TPA."""

from os import PathLike

import numpy as np

from learning.encoders import ENCODERS, load_encoder
from learning.errors import SirlError
from sirl_desktop.disk.atomic import replacing
from sirl_desktop.jobs.job import Progress, Report, ignore
from sirl_desktop.jobs.progress import ProgressTotal
from sirl_desktop.results.cache import (
    Origin,
    Result,
    embeddings_file,
    encoder_file,
    read_embeddings,
    require_none_withdrawn,
    write_derived,
    write_embeddings,
)
from sirl_desktop.results.fitting import side_by_side
from sirl_desktop.results.knowledge import demonstrations_for, needs
from sirl_desktop.results.request import Request
from sirl_desktop.results.scoring import Bench, Fitted
from sirl_desktop.study.folder import Study


def open_bench(study: Study, request: Request) -> Bench:
    request.check()
    bench = Bench(study.pool, request.selection.required_answers(study.store), request)
    if not bench.judges and all(ENCODERS[method].uses_answers for method in request.methods):
        raise SirlError(f"There are no similarity answers from {request.selection.label} to learn from.")
    if needs(request.reward) == "demonstrations":
        choosers = [bench.answers.sessions[person] for person in bench.choosers]
        bench.demonstrations = demonstrations_for(study, choosers)
    return bench


def train(
    folder: str | PathLike[str], request: Request | None = None, report: Report = ignore
) -> list[Result]:
    """Stores each method's result, and reports it as soon as it is there."""
    report(Progress(0, "Reading the study"))
    with Study(folder) as study:
        return train_on(study, open_bench(study, request or Request()), report)[0]


def train_on(study: Study, bench: Bench, report: Report) -> tuple[list[Result], dict[str, Fitted]]:
    request = bench.request
    methods = [each for each in request.methods if bench.judges or not ENCODERS[each].uses_answers]
    origin, total = Origin.of(request, bench.answers, bench.pool), ProgressTotal(2 * len(methods), report)
    kept = {method: _kept(study, origin, method) for method in methods}

    def run(method: str) -> tuple[Result, Fitted]:
        progress = total.part(f"Training {request.label(method)}")
        fitted = kept[method] or bench.fit(method, progress=progress)
        progress(1)
        return _score(bench, origin, fitted, total), fitted

    results, whole = [], {}
    for result, fitted in side_by_side(run, methods):
        if kept[result.method] is None:
            _keep(study, origin, fitted)
        write_derived(study, f"{result.method}+{result.reward}", result)
        results.append(result)
        whole[result.method] = fitted
        total.deliver(result)
    return results, whole


def _score(bench: Bench, origin: Origin, fitted: Fitted, total: ProgressTotal) -> Result:
    encoder, embeddings = fitted
    doing = f"Scoring {bench.request.label(encoder.method)}"
    tpa = {
        bench.answers.sessions[person].uuid: bench.tpa(
            fitted, person, total.part(doing, 1 / len(bench.choosers))
        )
        for person in bench.choosers
    }
    constant, r_squared = np.zeros((len(embeddings), 1)), {}
    for feature, name in enumerate(bench.pool.feature_names):
        error, spread = bench.fpe(embeddings, feature), bench.fpe(constant, feature)
        if error is not None and spread:
            r_squared[name] = 1 - error / spread
    return Result(
        origin=origin,
        method=encoder.method,
        reward=bench.request.reward,
        settings=encoder.settings,
        dimensions=encoder.describe(),
        fpe=bench.fpe(embeddings),
        fpe_of_mean=bench.fpe(constant),
        r_squared=r_squared,
        tpa=float(np.mean(list(tpa.values()))) if tpa else None,
        tpa_by_session=tpa,
    )


def _keep(study: Study, origin: Origin, fitted: Fitted) -> None:
    require_none_withdrawn(study, origin)
    selection, method = origin.request.selection, fitted.encoder.method
    with replacing(encoder_file(study, selection, method)) as scratch:
        fitted.encoder.save(scratch)
        # So that a cancelled job never leaves one run's embeddings beside another's encoder.
        embeddings_file(study, selection, method).unlink(missing_ok=True)
    write_embeddings(study, origin, method, fitted.embeddings)


def _kept(study: Study, origin: Origin, method: str) -> Fitted | None:
    """The stored encoder and embeddings, if training again would only give the same."""

    def inputs(of: Origin) -> object:
        return of.answers, of.app_version, of.request.seed, of.request.settings.get(method, {})

    selection = origin.request.selection
    stored = read_embeddings(study, selection, method)
    if stored is None or inputs(stored[1]) != inputs(origin):
        return None
    try:
        return Fitted(load_encoder(encoder_file(study, selection, method)), stored[0])
    except SirlError:
        return None
