"""Where a trajectory's video is, in the lab's own files."""

import math
from pathlib import Path
from typing import NamedTuple


class ClipSource(NamedTuple):
    file: Path
    start: float = 0.0  # s from the file's first frame
    end: float | None = None  # likewise; None for the end of the file

    def cut(self, start: float, end: float) -> "ClipSource":
        """The part between these seconds, which count from this clip's own start."""
        limit = math.inf if self.end is None else self.end
        return ClipSource(self.file, self.start + start, min(self.start + end, limit))

    def __str__(self) -> str:
        stretch = "" if self.end is None else f" from {self.start:.1f} to {self.end:.1f} s"
        return self.file.name + stretch
