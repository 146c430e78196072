"""The formats are written out by hand here, so that no later change can stop such files from loading."""

import json
import sys

import numpy as np
import pytest
from safetensors.numpy import save_file

from learning import SirlError, fit_encoder, load_encoder

NETWORK = {
    "centre": [1, 1],
    "scale": [2, 1],
    "weights.0": [[1, -1], [1, 0]],
    "biases.0": [0, 0],
    "weights.1": [[2], [5]],
    "biases.1": [-10],
}
TERMS = {
    "weights": [[2]],
    "means": [1],
    "spreads": [0.5],
    "origin": [10, 20],
    "channel_spreads": [1, 1],
    "matrix.0": [[1, -1]],
    "offset.0": [0],
}
LEAST_GAP = {
    "channels": [0, 1],
    "order": 0,
    "reading": "length",
    "summary": "min",
    "profile": "plain",
    "reach": 0,
}


def write(path, kind, layout, arrays, version=1):
    header = {"version": version, "method": "m", "settings": {}, "channel_names": ["a", "b"]}
    metadata = {"sirl-encoder": json.dumps(header | {"kind": kind, "layout": layout})}
    save_file({name: np.array(values, np.float32) for name, values in arrays.items()}, path, metadata)
    return path


def terms_layout(term):
    return {"terms": [term], "claimed": 1, "timed": False, "step_s": 1.0}


def test_a_network_of_format_1(tmp_path):
    encoder = load_encoder(write(tmp_path / "e", "network", {"steps": 1, "layers": 2}, NETWORK))
    # Scaled (1, 2); hidden (3, -1), which the ReLU makes (3, 0); no ReLU after the last layer.
    assert encoder.embed([[[3, 3]]]).tolist() == [[-4]]


def test_terms_of_format_1(tmp_path):
    encoder = load_encoder(write(tmp_path / "e", "terms", terms_layout(LEAST_GAP), TERMS))
    assert encoder.embed([[[0, 9], [5, 1], [7, 0]]]).tolist() == [[2 * (4 - 1)]]
    assert encoder.describe() == ["+1 × least distance between a and b"]


def test_a_surface_of_format_2(tmp_path):
    layout = terms_layout(LEAST_GAP) | {"terms": [LEAST_GAP, {"sources": [0]}], "single_states": True}
    surface = {"matrix.1": [[0.5]], "knots.1": [[1], [5]], "strengths": [[2, 1]]}
    arrays = TERMS | surface | {"weights": [[2, 1, 10, -1]], "means": [1, 0, 0, 0]}
    del arrays["spreads"]
    encoder = load_encoder(write(tmp_path / "e", "terms", layout, arrays, version=2))
    # The gap of 4 is the place 2, which is 1 and 3 from the knots.
    assert encoder.embed([[[5, 1]]])[0, 0] == pytest.approx(2 * (4 - 1) + np.exp(-1) + 10 * np.exp(-3) - 2)
    assert encoder.describe() == ["+2 × distance between a and b; a learned correction that depends on a, b"]


def test_a_threshold_of_format_4(tmp_path):
    step = {"source": 0, "level": 3, "width": 2}
    layout = {"terms": [LEAST_GAP, step], "established": [[[1, [2], 1.5]]], "timed": False}
    arrays = TERMS | {"weights": [[0, 2]], "means": [0, 0]}
    encoder = load_encoder(write(tmp_path / "e", "terms", layout, arrays, version=4))
    assert encoder.embed([[[5, 1]]])[0, 0] == pytest.approx(2 * np.tanh((4 - 3) / 2))
    assert encoder.describe() == ["+1.5 × whether least distance between a and b is above 3"]
    for damaged in (step | {"width": 0}, step | {"source": 1}):
        with pytest.raises(SirlError, match="damaged"):
            load_encoder(
                write(tmp_path / "e", "terms", layout | {"terms": [LEAST_GAP, damaged]}, arrays, version=4)
            )


def test_variants_of_one_term_are_named_once(tmp_path):
    twice = {"weights": [[2, -1]], "means": [1, 1], "spreads": [1, 1], "matrix.1": [[1, -1]], "offset.1": [1]}
    layout = terms_layout(LEAST_GAP) | {"terms": [LEAST_GAP] * 2}
    encoder = load_encoder(write(tmp_path / "e", "terms", layout, TERMS | twice))
    assert encoder.describe() == ["a blend of variants of least distance between a and b"]


def test_a_newer_format_asks_for_an_update(tmp_path):
    with pytest.raises(SirlError, match=r"format 5.*Update"):
        load_encoder(write(tmp_path / "e", "network", {}, NETWORK, version=5))


def test_damaged_and_foreign_files_are_refused_on_loading(tmp_path):
    whole = write(tmp_path / "whole", "network", {"steps": 1, "layers": 2}, NETWORK)
    (tmp_path / "cut").write_bytes(whole.read_bytes()[:-5])
    save_file({"x": np.zeros(1)}, tmp_path / "foreign")
    write(tmp_path / "module", "os:getcwd", {}, NETWORK)
    write(tmp_path / "summary", "terms", terms_layout(LEAST_GAP | {"summary": "median"}), TERMS)
    write(tmp_path / "channel", "terms", terms_layout(LEAST_GAP | {"channels": [0, 5]}), TERMS)
    write(tmp_path / "circular", "terms", terms_layout({"sources": [0]}), TERMS | {"knots.0": [[0]]})
    for name in ("cut", "foreign", "module", "summary", "channel", "circular"):
        with pytest.raises(SirlError, match="not an encoder file, or it is damaged"):
            load_encoder(tmp_path / name)


LSTM = {
    "centre": [0, 0],
    "scale": [1, 1],
    "input.weights": np.ones((2, 4)),
    "input.biases": np.ones(4),
    "memory.weights": np.ones((1, 4)),
    "memory.biases": np.ones(4),
    "readout.weights": [[1], [1]],
    "readout.biases": [0],
}
TWO_LAYERS = {"steps": 1, "layers": 2}


def doubling_surfaces(levels):
    """Each is made of the one before, twice."""
    terms = [LEAST_GAP, *({"sources": [level, level]} for level in range(levels))]
    arrays = TERMS | {"weights": np.ones((1, 1 + 2 * levels))}
    arrays |= dict.fromkeys(("means", "spreads"), np.ones(1 + 2 * levels))
    for level in range(1, levels + 1):
        arrays |= {f"matrix.{level}": np.ones((1, 4 if level > 1 else 2)), f"knots.{level}": [[0]]}
    return terms_layout(LEAST_GAP) | {"terms": terms}, arrays


# Each is small enough to load if unchecked; with a larger number it would take any amount of memory or time.
@pytest.mark.parametrize(
    ("kind", "layout", "arrays"),
    [
        (
            "network",
            TWO_LAYERS,
            NETWORK | {"biases.0": np.zeros((9, 1, 1)), "biases.1": np.zeros((9, 1, 1, 1))},
        ),
        (
            "network",
            TWO_LAYERS,
            NETWORK | {"weights.0": np.zeros((2, 0)), "biases.0": [], "weights.1": np.zeros((0, 10**6))},
        ),
        ("lstm", {"timed": True, "interval": 3e-6}, LSTM),
        ("lstm", {"timed": False, "interval": 1}, LSTM | {"readout.biases": np.zeros((9, 1, 1))}),
        ("terms", terms_layout(LEAST_GAP | {"order": 1000}), TERMS),
        ("terms", terms_layout(LEAST_GAP), TERMS | {"means": np.zeros((9, 1))}),
        ("terms", *doubling_surfaces(20)),
    ],
)
def test_a_small_file_cannot_ask_for_much(tmp_path, kind, layout, arrays):
    with pytest.raises(SirlError, match="not an encoder file, or it is damaged"):
        load_encoder(write(tmp_path / "e", kind, layout, arrays))


def test_surfaces_may_be_made_of_surfaces(tmp_path):
    encoder = load_encoder(write(tmp_path / "e", "terms", *doubling_surfaces(3)))
    assert "a learned correction that depends on a, b" in encoder.describe()[0]


def test_an_lstm_refuses_times_that_would_stretch_a_trajectory_without_bound(tmp_path):
    encoder = load_encoder(write(tmp_path / "e", "lstm", {"timed": True, "interval": 0.1}, LSTM))
    assert encoder.embed(np.zeros((1, 2, 2)), times=[[0, 60]]).shape == (1, 1)
    with pytest.raises(SirlError, match=r"every 0\.1 s.*unit of the times"):
        encoder.embed(np.zeros((1, 2, 2)), times=[[0, 60e9]])


def test_missing_places_are_named(tmp_path):
    with pytest.raises(SirlError, match=r"Cannot read the encoder .*nowhere"):
        load_encoder(tmp_path / "nowhere")
    with pytest.raises(SirlError, match=r"Cannot save the encoder to .*nowhere"):
        fit_encoder(np.eye(3)[:, None], [], method="pca").save(tmp_path / "nowhere" / "e")


@pytest.mark.skipif(sys.platform == "win32", reason="It has no limit on the size of files.")
def test_a_failed_save_leaves_the_earlier_file_whole_and_nothing_else(tmp_path):
    import resource

    small, large = (fit_encoder(np.eye(3)[:, None], [], method=method) for method in ("pca", "random"))
    small.save(tmp_path / "e")
    before, limits = (tmp_path / "e").read_bytes(), resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (100_000, limits[1]))
    try:
        with pytest.raises(SirlError, match="Cannot save the encoder"):
            large.save(tmp_path / "e")
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert {path.name: path.read_bytes() for path in tmp_path.iterdir() if path.is_file()} == {"e": before}


def test_a_timed_encoder_of_format_1_needs_times_and_then_embeds_as_before(tmp_path):
    layout = terms_layout(LEAST_GAP | {"order": 1}) | {"timed": True, "step_s": 0.1}
    encoder = load_encoder(write(tmp_path / "e", "terms", layout, TERMS))
    assert encoder.embed([[[0, 0], [3, 0]]], times=[[0, 0.5]]).tolist() == [[2 * (6 - 1)]]
    with pytest.raises(SirlError, match="needs the times"):
        encoder.embed([[[0, 0], [3, 0]]])


def test_an_encoder_of_format_1_reads_every_step_of_a_long_trajectory(tmp_path):
    encoder, states = (
        load_encoder(write(tmp_path / "e", "terms", terms_layout(LEAST_GAP), TERMS)),
        np.zeros((5000, 2)),
    )
    states[:, 0], states[1234, 0] = 9, 4
    assert encoder.embed([states]).tolist() == [[2 * (4 - 1)]]
