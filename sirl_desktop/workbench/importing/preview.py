"""Three of the trajectories, as a participant would see them."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from PySide6.QtWidgets import QStackedLayout, QVBoxLayout, QWidget
from shiboken6 import delete

from learning.errors import SirlError
from sirl_desktop.exchange.trajectories.assembly import assemble
from sirl_desktop.exchange.trajectories.clips.attaching import stills
from sirl_desktop.exchange.trajectories.importer import account, require_usable
from sirl_desktop.exchange.trajectories.options import ImportOptions
from sirl_desktop.exchange.trajectories.reading.recording import Recording
from sirl_desktop.exchange.trajectories.staging.starter_script import starting_aids
from sirl_desktop.scene.application import require_opengl
from sirl_desktop.scene.player import Player
from sirl_desktop.scene.stage import Stage
from sirl_desktop.study.pool.objects import extend_pool
from sirl_desktop.study.script.objects import PoolAdditions
from sirl_desktop.workbench.importing.still_row import StillRow
from sirl_desktop.workbench.pages.page import empty_state

_MOST_STILLS = 12


class SampleImport(NamedTuple):
    """How far an import of the sample gets."""

    stage: Stage | None = None
    roles: dict[str, str] = {}  # by column
    account: list[str] = []
    problem: Exception | None = None
    stills: Sequence[NDArray[np.uint8]] = ()  # of the first trajectories' clips


def try_import(sample: Recording, options: ImportOptions) -> SampleImport:
    trial = SampleImport(
        roles=dict.fromkeys(sample.episode, "episode") | ({sample.time: "time"} if sample.time else {})
    )
    try:
        assembled = assemble(sample, options, [])
        pool = extend_pool(assembled.pool, PoolAdditions(object=(assembled.ground,)), Path())
        trial = SampleImport(
            Stage(pool), trial.roles | dict(assembled.roles.by_column()), account(assembled, sample)
        )
        trial = trial._replace(stills=stills(assembled.clips[:_MOST_STILLS]))
        require_usable(pool)
    except (SirlError, OSError) as error:
        return trial._replace(problem=error)
    return trial


class Preview(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.player: Player | None = None
        self._first, self._empty = 0, empty_state("")
        self._stills: Sequence[NDArray[np.uint8]] = ()
        self.still_row, self._layers, rows = StillRow(), QStackedLayout(), QVBoxLayout(self)
        rows.setContentsMargins(0, 0, 0, 0)
        rows.addWidget(self.still_row, 2)
        rows.addLayout(self._layers, 3)
        self._layers.addWidget(self._empty)
        self.setMinimumHeight(280)

    def show_stage(
        self, stage: Stage | None, otherwise: str = "", stills: Sequence[NDArray[np.uint8]] = ()
    ) -> None:
        self._stills = stills
        self.still_row.show_stills(())
        if self.player:
            delete(self.player)  # at once: Qt crashes on exit if a 3D view still waits to be deleted
        self.player = None
        self._empty.setText(otherwise)
        if stage:
            try:
                require_opengl()
            except SirlError as error:  # a study can be made on a computer that cannot show it
                self._empty.setText(str(error))
                return
            self.player = Player(stage)
            self._layers.setCurrentIndex(self._layers.addWidget(self.player))
            self.turn(0)

    def turn(self, by: int = 3) -> None:
        """Shows the next trajectories of the sample."""
        if self.player:
            pool, self._first = self.player.view.stage.pool, self._first + by
            count = len(self._stills) or len(pool)
            shown = [(self._first + pane) % count for pane in range(min(3, count))]
            self.still_row.show_stills([self._stills[each] for each in shown if self._stills])
            self.player.view.show_trajectories(shown, starting_aids(pool))
            self.player.set_captions([pool.source_ids[each] for each in shown])
