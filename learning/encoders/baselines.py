"""The rows of the thesis's baselines and variants. Importing this module adds them to the table."""

from dataclasses import replace

from learning.encoders import ENCODERS
from learning.encoders.registry import register_encoder

ENCODERS["sirl"] = replace(ENCODERS["sirl"], fit="learning.encoders.similarity:SIRL")
register_encoder("sirl-vae", "SIRL + VAE", "learning.encoders.similarity:SIRL_VAE")
register_encoder(
    "sirl-lstm",
    "SIRL, LSTM",
    "learning.encoders.lstm:fit",
    kinds={"lstm": "learning.encoders.recurrent:restore"},
)
register_encoder("vae", "VAE", "learning.encoders.vae:VAE", uses_answers=False)
for _name, _label, _recipe in (
    ("single-pref", "SinglePref", "SINGLE"),
    ("single-pref-vae", "SinglePref + VAE", "SINGLE_VAE"),
    ("multi-pref-10", "MultiPref 10", "MULTI_10"),
    ("multi-pref-10-vae", "MultiPref 10 + VAE", "MULTI_10_VAE"),
    ("multi-pref-50", "MultiPref 50", "MULTI_50"),
    ("multi-pref-50-vae", "MultiPref 50 + VAE", "MULTI_50_VAE"),
):
    register_encoder(_name, _label, f"learning.encoders.preference:{_recipe}", uses_answers=False)
