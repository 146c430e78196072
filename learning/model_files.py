"""The file of an encoder or a reward: arrays in safetensors, with a JSON header. Nothing is pickled."""

import json
import os
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, Literal

import numpy as np
from safetensors import SafetensorError, safe_open
from safetensors.numpy import save_file

from learning.arrays import Floats
from learning.errors import SirlError

What = Literal["encoder", "reward"]


def write_model(
    path: str | os.PathLike[str], what: What, header: Mapping[str, Any], arrays: Mapping[str, Floats]
) -> None:
    contiguous = {name: np.ascontiguousarray(array) for name, array in arrays.items()}
    try:
        # The library writes beside the target and renames, so a failure leaves an earlier file whole.
        save_file(contiguous, path, {f"sirl-{what}": json.dumps(header)})
    except SafetensorError as error:
        raise SirlError(f"Cannot save the {what} to {path}: {error}") from error
    # It also makes the file private, although everyone who shares the folder has to read it.
    with suppress(OSError):
        Path(path).chmod(Path(path).parent.stat().st_mode & 0o666)


@contextmanager
def opening_model(
    path: str | os.PathLike[str], what: What, newest: int
) -> Iterator[tuple[dict[str, Any], dict[str, Floats]]]:
    """Yields the header and the arrays. A failure to rebuild the model from them is reported as damage."""
    try:
        with safe_open(path, framework="numpy") as file:
            header = json.loads(file.metadata()[f"sirl-{what}"])
            arrays = {name: file.get_tensor(name) for name in file.keys()}  # noqa: SIM118 (not a dict)
        if header["version"] <= newest:
            yield header, arrays
            return
    except OSError as error:
        raise SirlError(f"Cannot read the {what} {path}: {error}") from error
    except (SafetensorError, LookupError, TypeError, ValueError, ArithmeticError, RecursionError) as error:
        article = "an" if what == "encoder" else "a"
        raise SirlError(f"{path} is not {article} {what} file, or it is damaged.") from error
    raise SirlError(
        f"{path} has {what} format {header['version']}, and this program reads up to {newest}. "
        "Update SIRL Desktop."
    )
