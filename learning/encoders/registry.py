"""Adding an encoder to the table from Python, without editing the package."""

import pkgutil
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any
from uuid import uuid4

from numpy.typing import ArrayLike

from learning.arrays import Floats
from learning.checks import as_matrix
from learning.encoders import ENCODERS, EncoderMethod
from learning.encoders.encoder import MODEL_KINDS
from learning.errors import SirlError
from learning.plugins import require_method_name
from learning.trajectories import Trajectories


def register_encoder(
    name: str,
    label: str,
    fit: str | Callable[..., Any],
    *,
    uses_answers: bool = True,
    kinds: Mapping[str, str] | None = None,
) -> None:
    """Make `name` a method of `fit_encoder`, of studies and of the experiments, in this process.

    `fit(data, settings, rng, progress)` returns a model and the settings that it used. Give the function
    itself or "module:function". `kinds` maps the `kind` of a model that can be saved to its
    "module:restore".
    """
    require_method_name(name)
    address = fit if isinstance(fit, str) else _address(fit)
    row = EncoderMethod(label, uses_answers, address, registration=uuid4().hex)
    # Registering the same function again is what running a notebook's cell twice does.
    if name in ENCODERS and ENCODERS[name].fit != row.fit:
        raise SirlError(f"There is already an encoder {name!r}. Choose another name.")
    for kind, restore in (kinds or {}).items():
        if MODEL_KINDS.setdefault(kind, restore) != restore:
            raise SirlError(f"There is already a kind of model {kind!r}. Choose another name.")
    ENCODERS[name] = row


def _address(function: Callable[..., Any]) -> str:
    address = f"{getattr(function, '__module__', '')}:{getattr(function, '__qualname__', '')}"
    try:
        found = pkgutil.resolve_name(address)
    except (ValueError, ImportError, AttributeError):
        found = None
    if found is not function:
        raise SirlError(f"fit must be a function at the top level of a module or script, not {function!r}.")
    return address


@dataclass(frozen=True)
class FunctionModel:
    """A model made from a plain function of states (n, steps, channels) to (n, dimensions)."""

    function: Callable[[Floats], ArrayLike]
    kind = "function"

    def embed(self, trajectories: Trajectories) -> Floats:
        embeddings = as_matrix(self.function(trajectories.states), "The embedding")
        if len(embeddings) != len(trajectories):
            raise SirlError(f"The embedding has {len(embeddings)} rows for {len(trajectories)} trajectories.")
        return embeddings

    def describe(self, channel_names: Sequence[str]) -> list[str]:
        return []

    def stored(self) -> tuple[dict[str, Any], Mapping[str, Floats]]:
        raise SirlError("An encoder made from a plain function cannot be saved, since files hold no code.")
