"""What follows every session, however it ended."""

from os import PathLike

from learning.errors import SirlError
from sirl_desktop.study.backups import back_up
from sirl_desktop.study.folder import Study
from sirl_desktop.study.withdrawal import spread_withdrawals
from sirl_desktop.study.workstation import load_settings


def secure_answers(folder: str | PathLike[str]) -> list[str]:
    """Backs the store up, also to this computer's second place. Returns what the researcher must be told."""
    second_place, warnings = load_settings().second_backup, []
    try:
        with Study(folder) as study:
            warnings += spread_withdrawals(study, second_place)
            back_up(study, second_place)
    except (SirlError, OSError) as error:
        warnings.append(str(error))
    return warnings
