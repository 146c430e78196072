"""The table of encoders. A method is one row here and one function, imported on use."""

import pkgutil
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from numpy.typing import ArrayLike

from learning.checks import look_up, seeded
from learning.encoders.encoder import Encoder, load_encoder
from learning.encoders.landmarks import ChannelGroups, as_landmarks
from learning.encoders.memo import Memo
from learning.encoders.training_set import as_training_set
from learning.errors import SirlError
from learning.plugins import MethodTable, naming_plugin
from learning.progress import Progress, unreported
from learning.trajectories import Trajectories, TrajectoriesLike

__all__ = ["DEFAULT_ENCODER", "ENCODERS", "Encoder", "EncoderMethod", "fit_encoder", "load_encoder"]


@dataclass(frozen=True)
class EncoderMethod:
    label: str
    uses_answers: bool
    # "module:function" from (TrainingSet, settings, rng, progress) to a Model and the settings used.
    fit: str
    revision: int = 1  # rises when the same answers give another encoder, so that measurements are not mixed
    runs_on_studies: bool = True  # false where it learns from feedback that only the experiments simulate
    is_control: bool = False  # it is given the queries, but never sees which answers were given
    is_plugin: bool = False  # an installed package offers it
    registration: str = ""  # differs for each call of `register_encoder`, whose function may have changed


def _experiments_only(label: str, fit: str) -> EncoderMethod:
    return EncoderMethod(label, False, fit, runs_on_studies=False)


DEFAULT_ENCODER = "sirl-fast"
_BUILT_IN = {
    "sirl-fast": EncoderMethod("SIRL-fast", True, "learning.encoders.fast.fit:fit", revision=5),
    "sirl-fast-shuffled": EncoderMethod(
        "Shuffled answers", True, "learning.encoders.fast.fit:fit_shuffled", revision=5, is_control=True
    ),
    "sirl": EncoderMethod("SIRL (thesis)", True, "learning.encoders.sirl:SIRL"),
    "random": EncoderMethod("Random", False, "learning.encoders.untrained:fit"),
    "pca": EncoderMethod("PCA", False, "learning.encoders.pca:fit"),
    "sirl-vae": EncoderMethod("SIRL + VAE", True, "learning.encoders.sirl:SIRL_VAE"),
    "sirl-lstm": EncoderMethod("SIRL, LSTM", True, "learning.encoders.lstm:fit"),
    "vae": EncoderMethod("VAE", False, "learning.encoders.vae:VAE"),
    "single-pref": _experiments_only("SinglePref", "learning.encoders.preference:SINGLE"),
    "single-pref-vae": _experiments_only("SinglePref + VAE", "learning.encoders.preference:SINGLE_VAE"),
    "multi-pref-10": _experiments_only("MultiPref 10", "learning.encoders.preference:MULTI_10"),
    "multi-pref-10-vae": _experiments_only("MultiPref 10 + VAE", "learning.encoders.preference:MULTI_10_VAE"),
    "multi-pref-50": _experiments_only("MultiPref 50", "learning.encoders.preference:MULTI_50"),
    "multi-pref-50-vae": _experiments_only("MultiPref 50 + VAE", "learning.encoders.preference:MULTI_50_VAE"),
    "bc": _experiments_only("BC", "learning.encoders.cloning:BC"),
}
ENCODERS = MethodTable(
    "sirl.encoders", _BUILT_IN, lambda name, fit: EncoderMethod(name, True, fit, is_plugin=True)
)


def fit_encoder(
    trajectories: TrajectoriesLike | Trajectories,
    triplets: ArrayLike,
    participants: ArrayLike | None = None,
    times: TrajectoriesLike | None = None,
    channel_names: Sequence[str] | None = None,
    method: str = DEFAULT_ENCODER,
    seed: int = 0,
    *,
    points: ChannelGroups | None = None,
    orientations: ChannelGroups | None = None,
    units: Sequence[str] | None = None,
    settings: Mapping[str, Any] | None = None,
    progress: Progress | None = None,
    memo: Memo | None = None,
) -> Encoder:
    """Learn an embedding from similarity answers.

    `trajectories` is (n, steps, channels) or a list of (steps, channels), and `times` the seconds of
    their steps. `triplets` is (m, 3) indices with the odd one last; `participants` (m,) says who answered.

    `points` names the places that participants saw, each as its channels of x, y and z, with z up. The
    first is the point whose path is drawn. `orientations` names rotation matrices, each as nine channels
    row by row, and `units` gives the unit of every channel.

    Fits that differ only in answers, method, seed or settings can be given one `memo`, to share their work.
    """
    row, rng = look_up(ENCODERS, method, "encoder"), seeded(seed)
    data = as_training_set(trajectories, triplets, participants, times, channel_names)
    landmarks = as_landmarks(points, orientations, units, data.pool.channels)
    data = replace(data, landmarks=landmarks, memo=memo or Memo())
    if row.uses_answers and len(data.triplets) == 0:
        raise SirlError(f"{method} learns from similarity answers, and there are none.")
    report = progress or unreported
    with naming_plugin(method, row.fit, row.is_plugin):
        model, used = pkgutil.resolve_name(row.fit)(data, settings or {}, rng, report)
        used = dict(used)
    report(1.0)
    return Encoder(method, {**used, "seed": int(seed)}, data.channel_names, model)
