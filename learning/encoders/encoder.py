"""A fitted encoder and its file: arrays in safetensors, with a JSON header. Nothing is pickled."""

import json
import os
import pkgutil
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Protocol

import numpy as np
from safetensors import SafetensorError, safe_open
from safetensors.numpy import save_file

from learning.arrays import Floats
from learning.errors import SirlError
from learning.trajectories import Trajectories, TrajectoriesLike, as_trajectories

FORMAT_VERSION = 3
HEADER_KEY = "sirl-encoder"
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

    def embed(self, trajectories: TrajectoriesLike, times: TrajectoriesLike | None = None) -> Floats:
        """(n, dimensions) for any trajectories with the channels that the encoder was trained on."""
        chunks = self.checked(trajectories, times).chunks()
        return np.concatenate([self.model.embed(chunk) for chunk in chunks], dtype=np.float64)

    def checked(self, trajectories: TrajectoriesLike, times: TrajectoriesLike | None) -> Trajectories:
        pool = as_trajectories(trajectories, times)
        if pool.channels != len(self.channel_names):
            raise SirlError(f"This encoder takes {len(self.channel_names)} channels, not {pool.channels}.")
        return pool

    def describe(self) -> list[str]:
        """What each dimension responds to, a line each; empty where the method cannot say."""
        return self.model.describe(self.channel_names)

    def save(self, path: str | os.PathLike[str]) -> None:
        layout, arrays = self.model.stored()
        header = {
            "version": FORMAT_VERSION,
            "method": self.method,
            "settings": self.settings,
            "channel_names": self.channel_names,
            "kind": self.model.kind,
            "layout": layout,
        }
        contiguous = {name: np.ascontiguousarray(array) for name, array in arrays.items()}
        try:
            # The library writes beside the target and renames, so a failure leaves an earlier file whole.
            save_file(contiguous, path, {HEADER_KEY: json.dumps(header)})
        except SafetensorError as error:
            raise SirlError(f"Cannot save the encoder to {path}: {error}") from error
        # It also makes the file private, although everyone who shares the folder has to read it.
        with suppress(OSError):
            Path(path).chmod(Path(path).parent.stat().st_mode & 0o666)


def load_encoder(path: str | os.PathLike[str]) -> Encoder:
    """Read a file written by `Encoder.save`."""
    try:
        with safe_open(path, framework="numpy") as file:
            header = json.loads(file.metadata()[HEADER_KEY])
            arrays = {name: file.get_tensor(name) for name in file.keys()}  # noqa: SIM118 (not a dict)
        if header["version"] <= FORMAT_VERSION:
            model = pkgutil.resolve_name(MODEL_KINDS[header["kind"]])(header["layout"], arrays)
            encoder = Encoder(header["method"], header["settings"], tuple(header["channel_names"]), model)
            # Parts that do not fit together should fail here, not in the middle of someone's analysis.
            encoder.embed(np.zeros((1, 2, len(encoder.channel_names))), times=[[0, 1]])
            return encoder
    except OSError as error:
        raise SirlError(f"Cannot read the encoder {path}: {error}") from error
    except (SafetensorError, LookupError, TypeError, ValueError, ArithmeticError, RecursionError) as error:
        raise SirlError(f"{path} is not an encoder file, or it is damaged.") from error
    raise SirlError(
        f"{path} has encoder format {header['version']}, and this program reads up to {FORMAT_VERSION}. "
        "Update SIRL Desktop."
    )
