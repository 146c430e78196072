"""The end of the demo: what one person went by, and the robot moving their way."""

from os import PathLike
from typing import Any

from learning.attention.paths import Paths
from learning.attention.selection import Selector
from learning.encoders import DEFAULT_ENCODER
from sirl_desktop.jobs.job import Report, ignore
from sirl_desktop.results.findings.questions import pool_measures
from sirl_desktop.results.planning import compare_plans
from sirl_desktop.results.request import Selection
from sirl_desktop.results.snapshot import take_snapshot
from sirl_desktop.results.views.wording import listed
from sirl_desktop.study.administration import find_session
from sirl_desktop.study.folder import Study

_LIKE = 5  # a trajectory that crosses the table past the laptop, so that height and distance both show


def payoff(folder: str | PathLike[str], participant: str, report: Report = ignore) -> dict[str, Any]:
    """What `compare_plans` gives, and a `headline` for the participant."""
    with Study(folder) as study:
        session = find_session(study, participant)
        snapshot = take_snapshot(study, Selection(kind=session.kind))
    own, attended = snapshot.answers.given_by(session.uuid), []
    if len(own.triplets):
        measures = pool_measures({}, Paths.of(snapshot.pool, snapshot.playback_seconds))
        attended = Selector(measures, own.triplets, own.scorable("similarity")).attended()
    made = compare_plans(folder, [participant], _LIKE, DEFAULT_ENCODER, report)
    went_by = (
        f"You mostly went by {listed(each.descriptor for each in attended)}."
        if attended
        else "These are too few answers to tell what you went by."
    )
    wanted = (
        "Your preferences are too few or too mixed to be sure of, so this new movement is only a guess at "
        "your way."
        if made["unclear"]
        else "Here is a new movement, made your way."
    )
    return made | {"headline": f"{went_by} {wanted}"}
