"""A fitted encoder, and what its file holds."""

import os
import pkgutil
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Protocol

import numpy as np

from learning.arrays import Floats
from learning.errors import SirlError
from learning.model_files import opening_model, write_model
from learning.trajectories import Trajectories, TrajectoriesLike, as_trajectories

FORMAT_VERSION = 4  # A reward's file holds an encoder, so its version rises with this one.
# A file names a key of this table, never a module, so opening one cannot choose what is imported.
MODEL_KINDS = {
    "network": "learning.encoders.network:restore",
    "lstm": "learning.encoders.recurrent:restore",
    "terms": "learning.encoders.fast.model.term_model:restore",
}


class Model(Protocol):
    """The function that a method has learned."""

    @property
    def kind(self) -> str: ...

    def embed(self, trajectories: Trajectories) -> Floats: ...

    def describe(self, channel_names: Sequence[str]) -> list[str]: ...

    def stored(self) -> tuple[dict[str, Any], Mapping[str, Floats]]:
        """The JSON-able layout and the arrays from which the kind's `restore` rebuilds the model."""
        ...


@dataclass(frozen=True)
class Encoder:
    method: str
    settings: dict[str, Any]  # what was used or chosen; JSON-able
    channel_names: tuple[str, ...]
    model: Model

    def embed(
        self, trajectories: TrajectoriesLike | Trajectories, times: TrajectoriesLike | None = None
    ) -> Floats:
        """(n, dimensions) for any trajectories with the channels that the encoder was trained on."""
        chunks = self.checked(trajectories, times).chunks()
        return np.concatenate([self.model.embed(chunk) for chunk in chunks], dtype=np.float64)

    def checked(
        self, trajectories: TrajectoriesLike | Trajectories, times: TrajectoriesLike | None
    ) -> Trajectories:
        pool = as_trajectories(trajectories, times)
        if pool.channels != len(self.channel_names):
            raise SirlError(f"This encoder takes {len(self.channel_names)} channels, not {pool.channels}.")
        return pool

    def describe(self) -> list[str]:
        """What each dimension responds to, a line each; empty where the method cannot say."""
        return self.model.describe(self.channel_names)

    def stored(self) -> tuple[dict[str, Any], Mapping[str, Floats]]:
        """The JSON-able header and the arrays from which `restore_encoder` rebuilds it."""
        layout, arrays = self.model.stored()
        header = {
            "version": FORMAT_VERSION,
            "method": self.method,
            "settings": self.settings,
            "channel_names": self.channel_names,
            "kind": self.model.kind,
            "layout": layout,
        }
        return header, arrays

    def save(self, path: str | os.PathLike[str]) -> None:
        write_model(path, "encoder", *self.stored())


def restore_encoder(header: Mapping[str, Any], arrays: Mapping[str, Floats]) -> Encoder:
    model = pkgutil.resolve_name(MODEL_KINDS[header["kind"]])(header["layout"], arrays)
    return Encoder(header["method"], header["settings"], tuple(header["channel_names"]), model)


def load_encoder(path: str | os.PathLike[str]) -> Encoder:
    """Read a file written by `Encoder.save`."""
    with opening_model(path, "encoder", FORMAT_VERSION) as stored:
        encoder = restore_encoder(*stored)
        # Parts that do not fit together should fail here, not in the middle of someone's analysis.
        encoder.embed(np.zeros((1, 2, len(encoder.channel_names))), times=[[0, 1]])
    return encoder
