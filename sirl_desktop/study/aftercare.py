"""What follows every session, however it ended, and every change to one."""

from os import PathLike

from learning.errors import SirlError
from sirl_desktop.study.backups import back_up
from sirl_desktop.study.folder import Study
from sirl_desktop.study.withdrawal import spread_withdrawals


def secure_answers(folder: str | PathLike[str]) -> list[str]:
    """Backs the store up, also to this computer's second place. Returns what the researcher must be told."""
    warnings = []
    try:
        with Study(folder) as study:
            warnings += spread_withdrawals(study)
            back_up(study)
    except (SirlError, OSError) as error:
        warnings.append(str(error))
    return warnings
