"""The backup that follows every session, however it ended, and every change to one."""

from os import PathLike

from learning.errors import SirlError
from sirl_desktop.jobs.errors import explain
from sirl_desktop.study.folder import Study
from sirl_desktop.study.store.backups import back_up
from sirl_desktop.study.withdrawal import spread_withdrawals


def secure_answers(folder: str | PathLike[str]) -> list[str]:
    """Backs the store up, also to this computer's second place. Returns what the researcher must be told."""
    warnings = []
    for step in (spread_withdrawals, back_up):
        try:
            with Study(folder) as study:
                warnings += step(study)
        except (SirlError, OSError) as error:
            warnings.append(explain(error))
    return list(dict.fromkeys(warnings))
