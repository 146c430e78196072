"""The most that an import may hold. Real use stays far below, so a wrong file is refused at once."""

import zipfile
from pathlib import Path

from learning.errors import SirlError

MAX_TRAJECTORIES = 200_000
MAX_COLUMNS = 2_000
MAX_VALUES = 250_000_000  # rows times columns; 2 GB in double precision
MAX_LEARNED_VALUES = 1_000_000_000  # rows times channels, link poses included; 4 GB to learn from
MAX_BYTES = 4_000_000_000  # one file, unpacked
MAX_WORKBOOK_BYTES = 1_000_000_000  # unpacked; a workbook's text is held in memory
MAX_ANSWERS = 1_000_000
MAX_ANSWER_BYTES = 500_000_000


def require_within(source: object, count: int, limit: int, what: str) -> None:
    if count > limit:
        raise SirlError(f"{source} has {count:,} {what}, and the limit is {limit:,}. Import a part of it.")


def require_small_unpacked(archive: Path, limit: int) -> None:
    """Checks the sizes that a zip archive declares. `zipfile` never reads beyond those."""
    with zipfile.ZipFile(archive) as members:
        unpacked = sum(member.file_size for member in members.infolist())
    require_within(archive.name, unpacked, limit, "bytes once unpacked")
