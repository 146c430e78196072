"""The export's NumPy files: answers, the pool, embeddings, and movements that are not the pool's."""

from pathlib import Path
from typing import Any

import numpy as np

from sirl_desktop.exchange.sheets import participant_names
from sirl_desktop.results.cache import Cache
from sirl_desktop.study.answers import AnswerSet
from sirl_desktop.study.movements import movement_name, read_movement


def write_arrays(folder: Path, cache: Cache, share: bool) -> list[Path]:
    files = {folder / f"{name}.npz": arrays for name, arrays in _arrays(cache, share).items()}
    for path, arrays in files.items():
        np.savez(path, allow_pickle=False, **arrays)
    return list(files)


def _movements(used: AnswerSet, channels: tuple[str, ...]) -> dict[str, Any]:
    """Each corrected or planned movement as (steps, channels) under its name, and its times."""
    texts = [each.movement for entry in used.entries for each in (entry.correction, *entry.proposals) if each]
    arrays: dict[str, Any] = {}
    for text in sorted(filter(None, texts), key=movement_name):
        name, (states, times) = movement_name(text), read_movement(text)
        arrays |= {name: states} | ({} if times is None else {f"{name}_times": times})
    return arrays and arrays | {"channel_names": channels}


def _arrays(cache: Cache, share: bool) -> dict[str, dict[str, Any]]:
    overview = cache.snapshot.overview
    pool, names, used = cache.snapshot.pool, participant_names(overview, share), overview.used
    if share:
        used = AnswerSet(sorted(used.entries, key=lambda entry: names[entry.session.uuid]))
    who = np.array([names[session.uuid] for session in used.sessions], str)
    stimuli: dict[str, Any] = {"channel_names": pool.channel_names, "source_ids": pool.source_ids}
    if isinstance(pool.trajectories, list):
        stimuli |= {
            "states": np.concatenate(pool.trajectories),
            "starts": pool.starts,
            "times": pool.row_times,
        }
    else:
        stimuli |= {"trajectories": pool.trajectories, "times": pool.times}
    if pool.features is not None:
        stimuli |= {"features": pool.features, "feature_names": pool.feature_names}
    stored = {method: cache.latest_fit(method) for method in cache.trained_methods()}
    movements = _movements(used, pool.recorded_names)
    return ({"movements": movements} if movements else {}) | {
        "answers": {
            "triplets": used.triplets,
            "triplet_participants": who[used.people("similarity")],
            "triplet_scorable": used.scorable("similarity"),
            "pairs": used.pairs,
            "ties": used.ties,
            "pair_participants": who[used.people("preference")],
            "pair_scorable": used.scorable("preference"),
        },
        "pool": {name: array for name, array in stimuli.items() if array is not None},
        # Stale ones stay behind: they would not match the answers beside them.
        "embeddings": {
            method: each[0].embeddings
            for method, each in stored.items()
            if each and cache.is_current(each[1])
        },
    }
